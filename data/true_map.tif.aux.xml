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
        <F>1</F>
        <F>Gleysol</F>
        <F>201</F>
        <F>138</F>
        <F>75</F>
      </Row>
      <Row index="1">
        <F>2</F>
        <F>Leptosol</F>
        <F>95</F>
        <F>158</F>
        <F>201</F>
      </Row>
      <Row index="2">
        <F>3</F>
        <F>Cambisol</F>
        <F>240</F>
        <F>216</F>
        <F>120</F>
      </Row>
      <Row index="3">
        <F>4</F>
        <F>Podzol</F>
        <F>106</F>
        <F>165</F>
        <F>106</F>
      </Row>
      <Row index="4">
        <F>5</F>
        <F>Luvisol</F>
        <F>181</F>
        <F>82</F>
        <F>74</F>
      </Row>
      <Row index="5">
        <F>6</F>
        <F>Fluvisol</F>
        <F>165</F>
        <F>140</F>
        <F>196</F>
      </Row>
      <Row index="6">
        <F>7</F>
        <F>Histosol</F>
        <F>107</F>
        <F>74</F>
        <F>53</F>
      </Row>
      <Row index="7">
        <F>8</F>
        <F>Regosol</F>
        <F>169</F>
        <F>220</F>
        <F>208</F>
      </Row>
    </GDALRasterAttributeTable>
    <CategoryNames>
      <Category />
      <Category>Gleysol</Category>
      <Category>Leptosol</Category>
      <Category>Cambisol</Category>
      <Category>Podzol</Category>
      <Category>Luvisol</Category>
      <Category>Fluvisol</Category>
      <Category>Histosol</Category>
      <Category>Regosol</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
