# A probability forest with ranger's defaults. Reads a table on standard input, and prints the held-out rows' shares.
table <- read.csv(file("stdin"), stringsAsFactors = TRUE)
held_out <- table$held_out == 1
table$held_out <- NULL
train <- table[!held_out, ]
train$soil <- droplevels(train$soil)
forest <- ranger::ranger(soil ~ ., train, probability = TRUE, respect.unordered.factors = "order",
                         seed = as.integer(commandArgs(TRUE)[1]) + 1, num.threads = 1)
write.csv(predict(forest, table[held_out, ])$predictions, row.names = FALSE, quote = FALSE)
