<#include "/container.ftli">
<@pp.dropOutputFile/>
<@containerInterface "TornadoVolumesInterface" "A block of voxels"/>

<#assign shape = {"width": "X", "height": "Y", "depth": "Z"}>
<@container name="VolumeShort2" interface="TornadoVolumesInterface" e=Short width=2 shape=shape
            doc="An off-heap block of {@code Short2} voxels, in which x varies fastest and z slowest.">
    <@cellAccess Short, 2, ["x", "y", "z"], "(z * height + y) * width + x", "the voxel at a position"/>
    <@text "VolumeShort2" Short 2 shape?keys "width" "load(i)"/>
</@container>
