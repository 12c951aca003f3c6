// The core of Steep. <steep/all.hpp> adds the headers whose names a program may already have, such as Range.
#pragma once

#include <steep/array.hpp>
#include <steep/derivatives.hpp>
#include <steep/eigen.hpp>
#include <steep/elementwise.hpp>
#include <steep/error.hpp>
#include <steep/files.hpp>
#include <steep/indexing.hpp>
#include <steep/inline_kernel.hpp>
#include <steep/linear_algebra.hpp>
#include <steep/loops.hpp>
#include <steep/make.hpp>
#include <steep/print.hpp>
#include <steep/random.hpp>
#include <steep/rearrange.hpp>
#include <steep/reduce.hpp>
#include <steep/runtime.hpp>
#include <steep/shape.hpp>
#include <steep/sobol.hpp>
#include <steep/solve.hpp>
#include <steep/sparse.hpp>
