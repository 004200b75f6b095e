package main

import _ "github.com/simrun-hpc/simrun/internal/check/trace" // ranks record themselves when simrun asks
