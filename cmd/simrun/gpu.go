package main

import (
	"flag"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

func init() {
	subcommands = append(subcommands, subcommand{name: toolchain.HIPStepName, run: toolchain.HIPStep})
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		setting := func(name, usage string) {
			flags.Func(name, usage, func(value string) error {
				v.config.Settings[name] = value
				_, err := device.ParseSettings(v.config.Settings)
				return err
			})
		}
		setting(device.CountSetting, "give each node `N` GPUs (default: one for each rank on it)")
		setting(device.WaveSizeSetting, "the `lanes` of a wave in HIP, 32 or 64 (default 64)")
		setting(device.ResidentBlocksSetting, "let a GPU hold at most `N` blocks at once (default: no cap)")
	})
}
