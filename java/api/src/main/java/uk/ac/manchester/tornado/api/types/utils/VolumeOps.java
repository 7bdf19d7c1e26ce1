package uk.ac.manchester.tornado.api.types.utils;

import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.vectors.Float3;
import uk.ac.manchester.tornado.api.types.volumes.VolumeShort2;

/**
 * Samples a signed distance field, which a volume keeps in the x lane of its voxels, with 32766 standing for 1. The
 * volume fills the box from the origin to {@code extent}, and its outermost voxels continue beyond that.
 */
public class VolumeOps {
    private static final float UNIT = 1f / 32766;

    /** Creates an instance, which has no state. */
    public VolumeOps() {
    }

    /** {@return the field at a point, interpolated between the eight nearest voxels} */
    public static float interp(VolumeShort2 volume, Float3 extent, Float3 point) {
        return sample(volume, inVoxels(volume, extent, point), 0, 0, 0) * UNIT;
    }

    /** {@return the field's central differences at a point, each multiplied by the voxel's size along its axis} */
    public static Float3 grad(VolumeShort2 volume, Float3 extent, Float3 point) {
        Float3 at = inVoxels(volume, extent, point);
        Float3 differences = new Float3(
                sample(volume, at, 1, 0, 0) - sample(volume, at, -1, 0, 0),
                sample(volume, at, 0, 1, 0) - sample(volume, at, 0, -1, 0),
                sample(volume, at, 0, 0, 1) - sample(volume, at, 0, 0, -1));
        return Float3.mult(differences, Float3.mult(Float3.div(extent, shape(volume)), UNIT / 2));
    }

    /** {@return the unscaled field in a voxel} */
    public static float vs(VolumeShort2 volume, int x, int y, int z) {
        return volume.get(x, y, z).getX();
    }

    /** {@return the unscaled field in a voxel} */
    public static float vs1(int x, int y, int z, VolumeShort2 volume) {
        return vs(volume, x, y, z);
    }

    private static Float3 shape(VolumeShort2 volume) {
        return new Float3(volume.X(), volume.Y(), volume.Z());
    }

    /** Returns the point in coordinates that are whole at the centres of voxels. */
    private static Float3 inVoxels(VolumeShort2 volume, Float3 extent, Float3 point) {
        return Float3.sub(Float3.div(Float3.mult(point, shape(volume)), extent), 0.5f);
    }

    /** Interpolates at a position moved by whole voxels. */
    private static float sample(VolumeShort2 volume, Float3 at, int dx, int dy, int dz) {
        Float3 corner = Float3.add(Float3.floor(at), new Float3(dx, dy, dz));
        Float3 weight = Float3.fract(at);
        return mix(face(volume, corner, weight, 0), face(volume, corner, weight, 1), weight.getZ());
    }

    private static float face(VolumeShort2 volume, Float3 corner, Float3 weight, int dz) {
        float near = mix(voxel(volume, corner, 0, 0, dz), voxel(volume, corner, 1, 0, dz), weight.getX());
        float far = mix(voxel(volume, corner, 0, 1, dz), voxel(volume, corner, 1, 1, dz), weight.getX());
        return mix(near, far, weight.getY());
    }

    private static float voxel(VolumeShort2 volume, Float3 corner, int dx, int dy, int dz) {
        return vs(volume, inside(corner.getX() + dx, volume.X()), inside(corner.getY() + dy, volume.Y()),
                inside(corner.getZ() + dz, volume.Z()));
    }

    private static int inside(float coordinate, int size) {
        return TornadoMath.clamp((int) coordinate, 0, size - 1);
    }

    private static float mix(float a, float b, float weightOfB) {
        return a * (1 - weightOfB) + b * weightOfB;
    }
}
