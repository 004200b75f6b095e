package main

import _ "github.com/simrun-hpc/simrun/internal/trace" // ranks record themselves when simrun asks
