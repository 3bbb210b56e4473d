# terra with ranger's default probability forest on all cores:  Rscript terra_forest.R fit|predict SURVEY FOREST_FILE [OUTPUT]
arguments <- commandArgs(TRUE)
library(ranger)
if (arguments[1] == "fit") {
  table <- read.csv(file.path(arguments[2], "samples.csv"))
  table$soil <- factor(table$soil)
  saveRDS(ranger(soil ~ ., table, probability = TRUE, seed = 1), arguments[3])
} else {
  stack <- terra::rast(list.files(file.path(arguments[2], "covariates"), "\\.tif$", full.names = TRUE))
  names(stack) <- tools::file_path_sans_ext(basename(terra::sources(stack)))
  shares <- function(forest, cells) predict(forest, cells, num.threads = 0)$predictions
  terra::predict(stack, readRDS(arguments[3]), fun = shares, na.rm = TRUE, filename = arguments[4], overwrite = TRUE,
                 wopt = list(steps = ceiling(terra::ncell(stack) / 5e4)))
}
