// The polynomials of the math functions, from the constant term up.
//
// Each minimises the greatest relative error of the whole left side, by Lawson's iteration on 300 Chebyshev points of
// its interval. The coefficients were rounded one at a time, lowest first, and the rest fitted again each time. The
// bits are how many the formula gets right in exact arithmetic.
#pragma once

#include "passes/math/numbers.h"

namespace tornado::passes::math {

// e^r = 1 + r + r^2 P(r), for |r| up to log(2) / 2: 28 and 57 bits.
inline constexpr Polynomial kExp{
    .forFloats = {0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558aep-5, 0x1.123986p-7, 0x1.6a4f5p-10},
    .forDoubles = {0x1.000000000000ap-1, 0x1.555555555550bp-3, 0x1.555555555078fp-5, 0x1.1111111124afdp-7,
                   0x1.6c16c1843eeb6p-10, 0x1.a01a0136e1428p-13, 0x1.a01999f807bb1p-16, 0x1.71df0f1d79206p-19,
                   0x1.28ad75f03f372p-22, 0x1.ad9c4643d4ec6p-26}};

// e^r - 1 = r + r^2 P(r), likewise: 26 and 61 bits.
inline constexpr Polynomial kExpm1{
    .forFloats = {0x1.fffffep-2, 0x1.5554b4p-3, 0x1.5556f2p-5, 0x1.122546p-7, 0x1.6b9c7cp-10},
    .forDoubles = {0x1p-1, 0x1.5555555555559p-3, 0x1.5555555555559p-5, 0x1.111111110f718p-7, 0x1.6c16c16c16c0dp-10,
                   0x1.a01a01af987f3p-13, 0x1.a01a019c93e7ep-16, 0x1.71ddf93b8df6cp-19, 0x1.27e4fcc801f37p-22,
                   0x1.af5d0cef7b767p-26, 0x1.1f32ac0db2feap-29}};

// log(1 + f) = f + f^2 P(f), for 1 + f within a factor of sqrt(2) of 1: 27 bits.
inline constexpr Polynomial kLog{.forFloats = {-0x1.fffff8p-2, 0x1.55555p-2, -0x1.000438p-2, 0x1.99a428p-3,
                                               -0x1.542402p-3, 0x1.226b2ap-3, -0x1.0f4f0ep-3, 0x1.087e6p-3,
                                               -0x1.383ebcp-4}};

// 2 atanh(s) = 2s + s^3 P(s^2), for |s| up to 0.1716: 59 bits.
inline constexpr Polynomial kAtanh{.forDoubles = {0x1.5555555555592p-1, 0x1.999999997ff07p-2, 0x1.24924941e306cp-2,
                                                  0x1.c71c52127f557p-3, 0x1.74663d608f466p-3, 0x1.39a1db7354e94p-3,
                                                  0x1.2f04503cf1055p-3}};

// 2 atanh(s) = 2s + 2/3 s^3 + s^5 P(s^2), likewise: 36 and 73 bits.
inline constexpr Polynomial kAtanhTail{
    .forFloats = {0x1.999ap-2, 0x1.24528p-2, 0x1.dfa11p-3},
    .forDoubles = {0x1.9999999999996p-2, 0x1.2492492492f51p-2, 0x1.c71c71c5968ccp-3, 0x1.745d1829597c7p-3,
                   0x1.3b1364c814095p-3, 0x1.11206f6b24987p-3, 0x1.de3d64d4d7168p-4, 0x1.eac62f54df2c3p-4}};

// log2((1 + s) / (1 - s)) = s P(s^2), likewise: 37 bits.
inline constexpr Polynomial kLog2ForFloats{.forDoubles = {0x1.71547652bee84p+1, 0x1.ec709d1237da2p-1,
                                                          0x1.2777804d3936cp-1, 0x1.a58d5ddee41acp-2,
                                                          0x1.5ceb3099d4117p-2}};

// 2^r = 1 + r P(r), for |r| up to 1/2: 28 bits.
inline constexpr Polynomial kExp2ForFloats{.forDoubles = {0x1.62e430af2f4d4p-1, 0x1.ebfbdc3ccaf62p-3,
                                                          0x1.c6aee88437927p-5, 0x1.3b2d4c4f0ad7cp-7,
                                                          0x1.5f3e57ff68c37p-10, 0x1.41fc4c300a1b5p-13}};

// cbrt(1 + f) = P(f), for 1 + f within a factor of sqrt(2) of 1: 16 and 16 bits.
inline constexpr Polynomial kCbrt{
    .forFloats = {0x1.000048p+0, 0x1.5536e6p-2, -0x1.c8e71ap-4, 0x1.0d75bep-4, -0x1.3581ap-5},
    .forDoubles = {0x1.0000474c20e2cp+0, 0x1.5536de613bcd1p-2, -0x1.c8e5b3569cb89p-4, 0x1.0d777ff691771p-4,
                   -0x1.35952d3511c39p-5}};

// sin(r) = r + r^3 P(r^2), for |r| up to 0.83 in floats and pi / 4 in doubles: 27 and 57 bits.
inline constexpr Polynomial kSin{.forFloats = {-0x1.55553ep-3, 0x1.110486p-7, -0x1.9862aap-13},
                                 .forDoubles = {-0x1.5555555555548p-3, 0x1.111111110f73p-7, -0x1.a01a019be921bp-13,
                                                0x1.71de35552bce5p-19, -0x1.ae5e4b847ad9fp-26, 0x1.5d8b55cef95bdp-33}};

// cos(r) = 1 - r^2 / 2 + r^4 P(r^2), likewise: 32 and 63 bits.
inline constexpr Polynomial kCos{.forFloats = {0x1.555546p-5, -0x1.6c09cp-10, 0x1.993bd4p-16},
                                 .forDoubles = {0x1.555555555554bp-5, -0x1.6c16c16c15013p-10, 0x1.a01a019c8ecfdp-16,
                                                -0x1.27e4f7f13fffep-22, 0x1.1ee9db8d082cbp-29, -0x1.8fa65dbf77dedp-37}};

// asin(s) = s + s^3 P(s^2), for |s| up to 1/2: 27 and 55 bits.
inline constexpr Polynomial kAsin{
    .forFloats = {0x1.5555c8p-3, 0x1.330204p-4, 0x1.747bbcp-5, 0x1.8c3dfcp-6, 0x1.595cccp-5},
    .forDoubles = {0x1.555555555539p-3, 0x1.333333336e814p-4, 0x1.6db6db427a02cp-5, 0x1.f1c72c3919352p-6,
                   0x1.6e89f43cea2f6p-6, 0x1.1c6be1db43b06p-6, 0x1.c6fdbd4677dadp-7, 0x1.8ec31b6c4dde2p-7,
                   0x1.abce42df8d2efp-8, 0x1.3ff574bdcad04p-6, -0x1.09d47673c6086p-6, 0x1.056de4257a6e1p-5}};

// atan(t) = t + t^3 P(t^2), for |t| up to 1 in floats and 0.3 in doubles: 25 and 58 bits.
inline constexpr Polynomial kAtan{.forFloats = {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230ab2p-3, 0x1.b4dffcp-4,
                                                -0x1.355458p-4, 0x1.61f888p-5, -0x1.0c25c8p-6, 0x1.7ec5f4p-9},
                                  .forDoubles = {-0x1.555555555551cp-2, 0x1.999999998d148p-3, -0x1.2492491d06d25p-3,
                                                 0x1.c71c6d4f89f2cp-4, -0x1.745c5738aacadp-4, 0x1.3b00201a9105bp-4,
                                                 -0x1.0fd42e77aa48dp-4, 0x1.c956b0d987fp-5, -0x1.235737565759bp-5}};

}  // namespace tornado::passes::math
