package tornado.benchmarks.polybench;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** The 30 algorithms of PolyBench, written from their mathematics. */
public enum PolyBench implements EverydayEntry {
    ADI(Adi::new),
    ATAX(Atax::new),
    BICG(Bicg::new),
    CHOLESKY(Cholesky::new),
    CORRELATION(Correlation::new),
    COVARIANCE(Covariance::new),
    DERICHE(Deriche::new),
    DOITGEN(Doitgen::new),
    DURBIN(Durbin::new),
    FDTD2D(Fdtd::new),
    FLOYD_WARSHALL(FloydWarshall::new),
    GEMM(Gemm::new),
    GEMVER(Gemver::new),
    GESUMMV(Gesummv::new),
    GRAMSCHMIDT(GramSchmidt::new),
    HEAT3D(Heat::new),
    JACOBI1D(JacobiLine::new),
    JACOBI2D(JacobiPlane::new),
    LU(Lu::new),
    LUDCMP(LuSolve::new),
    MM2(TwoProducts::new),
    MM3(ThreeProducts::new),
    MVT(Mvt::new),
    NUSSINOV(Nussinov::new),
    SEIDEL2D(Seidel::new),
    SYMM(Symm::new),
    SYR2K(Syr2k::new),
    SYRK(Syrk::new),
    TRISOLV(TriangularSolve::new),
    TRMM(Trmm::new);

    private final Function<Scale, Everyday> constructor;

    PolyBench(Function<Scale, Everyday> constructor) {
        this.constructor = constructor;
    }

    @Override
    public Everyday create(Scale scale) {
        return constructor.apply(scale);
    }

    @Override
    public String twin() {
        return "polybench/" + id();
    }
}
