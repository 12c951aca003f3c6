// Arrays of complex numbers. They mix with real arrays and with host numbers, real or complex.
//
//     const Arrayc128 wave = exp(std::complex(0.0, 1.0) * phase);
#pragma once

#include <complex>
#include <steep/complex/arithmetic.hpp>
#include <steep/complex/array.hpp>
#include <steep/complex/derivatives.hpp>
#include <steep/complex/rearrange.hpp>
#include <steep/complex/reduce.hpp>
#include <steep/steep.hpp>
