<PAMDataset>
  <PAMRasterBand band="1">
    <GDALRasterAttributeTable tableType="thematic">
      <FieldDefn index="0">
        <Name>Value</Name>
        <Type>0</Type>
        <Usage>5</Usage>
      </FieldDefn>
      <FieldDefn index="1">
        <Name>Class</Name>
        <Type>2</Type>
        <Usage>2</Usage>
      </FieldDefn>
      <FieldDefn index="2">
        <Name>Red</Name>
        <Type>0</Type>
        <Usage>6</Usage>
      </FieldDefn>
      <FieldDefn index="3">
        <Name>Green</Name>
        <Type>0</Type>
        <Usage>7</Usage>
      </FieldDefn>
      <FieldDefn index="4">
        <Name>Blue</Name>
        <Type>0</Type>
        <Usage>8</Usage>
      </FieldDefn>
      <Row index="0">
        <F>10</F>
        <F>Alluvium</F>
        <F>201</F>
        <F>138</F>
        <F>75</F>
      </Row>
      <Row index="1">
        <F>20</F>
        <F>Granite</F>
        <F>95</F>
        <F>158</F>
        <F>201</F>
      </Row>
      <Row index="2">
        <F>30</F>
        <F>Limestone</F>
        <F>240</F>
        <F>216</F>
        <F>120</F>
      </Row>
      <Row index="3">
        <F>40</F>
        <F>Sandstone</F>
        <F>106</F>
        <F>165</F>
        <F>106</F>
      </Row>
      <Row index="4">
        <F>50</F>
        <F>Shale</F>
        <F>181</F>
        <F>82</F>
        <F>74</F>
      </Row>
    </GDALRasterAttributeTable>
    <CategoryNames>
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category>Alluvium</Category>
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category>Granite</Category>
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category>Limestone</Category>
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category>Sandstone</Category>
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category />
      <Category>Shale</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
