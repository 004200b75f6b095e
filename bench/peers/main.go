//go:build linux

// Peers measures simrun beside MPICH, Open MPI and SMPI.
//
//	go run ./bench/peers [-rows REGEXP] [-peers LIST] [-out FOLDER]
//
// docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

type options struct {
	rows, peers          string
	mpich, openMPI, smpi string
	simrun, out          string
	rounds               int
	limit                time.Duration
	list                 bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.rows, "rows", "", "measure the rows whose names match this `regexp`")
	flag.StringVar(&o.peers, "peers", "mpich,openmpi,smpi", "the peers to run: a `list`, or none")
	flag.StringVar(&o.mpich, "mpich", os.Getenv("MPICH_PREFIX"), "the `prefix` of MPICH (MPICH_PREFIX); installed from conda-forge if empty")
	flag.StringVar(&o.openMPI, "openmpi", os.Getenv("OPENMPI_PREFIX"), "the `prefix` of Open MPI (OPENMPI_PREFIX); installed from conda-forge if empty")
	flag.StringVar(&o.smpi, "smpi", os.Getenv("SMPI_PREFIX"), "the `prefix` of SimGrid (SMPI_PREFIX); found on the path if empty")
	flag.StringVar(&o.simrun, "simrun", "", "the simrun `command` to measure; built from this checkout if empty")
	flag.StringVar(&o.out, "out", "", "write "+benchstatFile+", "+markdownFile+" and "+chartFile+" in this `folder`")
	flag.IntVar(&o.rounds, "rounds", 5, "how often each system runs each workload")
	flag.DurationVar(&o.limit, "limit", 10*time.Second, "stop a peer's run after this long")
	flag.BoolVar(&o.list, "list", false, "print the names of the rows, and measure nothing")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := o.run(ctx)
	stop()
	if isolated, ok := err.(*exec.ExitError); ok {
		os.Exit(isolated.ExitCode())
	}
	if err != nil {
		log.Fatal("peers: ", err)
	}
}

// run happens twice when there are peers: once with the network, to install and build, and again without it, to measure.
func (o *options) run(ctx context.Context) error {
	rows, err := o.chosenRows()
	if err != nil {
		return err
	}
	if o.list {
		for _, r := range rows {
			fmt.Println(r.name)
		}
		return nil
	}
	work := os.Getenv(isolatedVariable)
	isolated := work != ""
	if isolated {
		err = furnishNamespace()
	} else if work, err = os.MkdirTemp("", "peers"); err == nil {
		defer func() { _ = os.RemoveAll(work) }()
	}
	if err != nil {
		return err
	}
	s, err := o.newSession(rows, work)
	if err != nil {
		return err
	}
	if !isolated {
		if err := s.build(ctx); err != nil {
			return err
		}
		if len(s.peers) > 0 {
			return rerunIsolated(ctx, work)
		}
	}
	if err := s.measure(ctx); err != nil {
		return err
	}
	return errors.Join(s.report(), s.ownFailures())
}

func (o *options) chosenRows() ([]row, error) {
	pattern, err := regexp.Compile(o.rows)
	switch {
	case err != nil:
		return nil, fmt.Errorf("-rows: %w", err)
	case flag.NArg() > 0:
		return nil, fmt.Errorf("%q is not a flag", flag.Arg(0))
	case o.rounds < 1 || o.limit <= 0:
		return nil, errors.New("-rounds and -limit must be positive")
	}
	rows := slices.DeleteFunc(allRows(), func(r row) bool { return !pattern.MatchString(r.name) })
	if len(rows) == 0 {
		return nil, fmt.Errorf("no row matches %q; -list prints their names", o.rows)
	}
	return rows, nil
}
