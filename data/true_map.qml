<qgis version="3.22.0">
  <pipe>
    <rasterrenderer type="paletted" band="1" opacity="1">
      <colorPalette>
        <paletteEntry value="1" label="Gleysol" color="#c98a4b" alpha="255" />
        <paletteEntry value="2" label="Leptosol" color="#5f9ec9" alpha="255" />
        <paletteEntry value="3" label="Cambisol" color="#f0d878" alpha="255" />
        <paletteEntry value="4" label="Podzol" color="#6aa56a" alpha="255" />
        <paletteEntry value="5" label="Luvisol" color="#b5524a" alpha="255" />
        <paletteEntry value="6" label="Fluvisol" color="#a58cc4" alpha="255" />
        <paletteEntry value="7" label="Histosol" color="#6b4a35" alpha="255" />
        <paletteEntry value="8" label="Regosol" color="#a9dcd0" alpha="255" />
      </colorPalette>
    </rasterrenderer>
  </pipe>
</qgis>
