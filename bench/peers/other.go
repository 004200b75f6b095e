//go:build !linux

package main

import "log"

func main() { log.Fatal("peers: the workloads and the peers need Linux") }
