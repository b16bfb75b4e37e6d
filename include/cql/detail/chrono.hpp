#pragma once

// Durations, time points and clocks. The rest of libstdc++'s <chrono>, with its time zones and <format>,
// would add a third to the time that a file with a query takes to compile.
#if __has_include(<bits/chrono.h>)
#include <bits/chrono.h>  // IWYU pragma: export
#else
#include <chrono>  // IWYU pragma: export
#endif
