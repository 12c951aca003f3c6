// Every header but <steep/opencl.hpp> and <steep/mpi.hpp>.
#pragma once

#include <steep/complex.hpp>
#include <steep/distributions.hpp>
#include <steep/fft.hpp>
#include <steep/numeric.hpp>
#include <steep/range.hpp>
#include <steep/steep.hpp>
// It comes last, so that a compiler's messages do not list it as the way to every other header.
#include <steep/gradient.hpp>
