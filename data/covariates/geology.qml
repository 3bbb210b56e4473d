<qgis version="3.22.0">
  <pipe>
    <rasterrenderer type="paletted" band="1" opacity="1">
      <colorPalette>
        <paletteEntry value="10" label="Alluvium" color="#c98a4b" alpha="255" />
        <paletteEntry value="20" label="Granite" color="#5f9ec9" alpha="255" />
        <paletteEntry value="30" label="Limestone" color="#f0d878" alpha="255" />
        <paletteEntry value="40" label="Sandstone" color="#6aa56a" alpha="255" />
        <paletteEntry value="50" label="Shale" color="#b5524a" alpha="255" />
      </colorPalette>
    </rasterrenderer>
  </pipe>
</qgis>
