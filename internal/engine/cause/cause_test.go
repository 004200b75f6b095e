package cause_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// A mistake's report must match want, in which @name stands for the line with that comment. It must not hold unwanted.
type mistake struct{ name, flags, want, unwanted string }

func check(t *testing.T, file string, mistakes []mistake) {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lineOf := func(mark string) string {
		before, _, _ := strings.Cut(string(source), "// "+mark[1:]+"\n")
		return `\S*\.c:` + strconv.Itoa(strings.Count(before, "\n")+1) + `\b`
	}
	for _, m := range mistakes {
		t.Run(m.name+m.flags, func(t *testing.T) {
			t.Parallel()
			result := testkit.Run(t, append(strings.Fields("-pes 4 -timeout 60 "+m.flags), file, m.name)...)
			want := regexp.MustCompile("(?s)" + regexp.MustCompile(`@\w+`).ReplaceAllStringFunc(m.want, lineOf))
			if !want.MatchString(result.Stderr) || m.unwanted != "" && strings.Contains(result.Stderr, m.unwanted) ||
				(result.Status == 0) != strings.HasPrefix(m.want, "warning") {
				t.Errorf("want %s, and no %q\n%v", want, m.unwanted, result)
			}
		})
	}
}

func TestDeadlockLeadsWithItsCause(t *testing.T) {
	check(t, "testdata/mistakes.c", []mistake{
		{"tag", "", `deadlock: rank 2 receives tag 7, but rank 3 has sent tag 8\n  rank 2 .*not received +@tag_send`, ""},
		{"tag", "-seed 4", `deadlock: rank 2 receives tag 7, but rank 3 has sent tag 8\n`, ""},
		{"probe", "", `deadlock: rank 2 receives tag 7, but rank 3 has sent tag 8\n`, ""},
		{"communicator", "", `rank 0 receives on the communicator from MPI_Comm_dup \(@dup\), but rank 3 has sent on MPI_COMM_WORLD`, ""},
		{"world_for_half", "", `rank 2 receives on the communicator from MPI_Comm_split .* rank 3 has sent on MPI_COMM_WORLD.*@half_send`, ""},
		{"direction", "", `rank 0 receives from rank 1, which has sent to rank 2 instead`, ""},
		{"source", "", `rank 1 has reached MPI_Finalize without sending .*not received +@source_send`, ""},
		{"blocked_send", "", `rank 0 receives tag 3, but rank 1 has sent tag 4\n  rank 1 .*not matched +@blocked_receive`, ""},
		{"silent_worker", "", `rank 1 has reached MPI_Finalize without sending what rank 0 waits for\n  rank 1 `, "not received"},
		{"bystander", "", `deadlock: 2 ranks wait for each other, and 2 wait for them`, "not received"},
		{"send_after_barrier", "", `rank 1 waits in MPI_Barrier without sending what rank 2 waits for\n  rank 2 `, ""},
		{"early_return", "", `rank 2 has reached MPI_Finalize without calling MPI_Allreduce on [^\n]*@dup\)\n  rank 2 `, ""},
		{"only_root", "", `only rank 0 calls MPI_Allreduce on .* ranks 1-3 have reached MPI_Finalize\n  rank 0 `, ""},
		{"crossed", "", `rank 3 waits in MPI_Allreduce on MPI_COMM_WORLD, and ranks 0-2 in [^\n]*@dup\)\n  rank 3 .*same order`, ""},
	})
}

func TestMismatchLeadsWithTheOddRankOut(t *testing.T) {
	const zeroDiffers = `: rank 0 differs from the other 3\n  rank 0 +`
	check(t, "testdata/mistakes.c", []mistake{
		{"first_is_odd", "-seed 1", `rank 1 calls MPI_Barrier where the other 3 call MPI_Allreduce\n  rank 1 .*ranks 0, 2-3 `, ""},
		{"mismatch_then_crash", "-seed 1", `misuse: ranks enter different collectives on MPI_COMM_WORLD\n.*before ranks 2-3 came`, "signal"},
		{"wrapped_call", "", `rank 2 +MPI_Bcast.*@odd_caller.*@usual_caller`, ""},
		{"wrapped_count", "", `rank 2 differs from the other 3.*-seed 4`, "different places"},
		{"wrapped_count", "-seed 4", `rank 2 differs from the other 3.*@extra_sum.*different places`, ""},
		{"root", "-seed 1", zeroDiffers + `MPI_Bcast with root 1 .*ranks 1-3 +MPI_Bcast with root 2`, ""},
		{"operation", "", zeroDiffers + `MPI_Allreduce with MPI_MAX`, ""},
		{"count", "", zeroDiffers + `MPI_Allreduce of 8 bytes \(2 MPI_INT\)`, "parted"},
		{"type", "", `warning.*` + zeroDiffers + `MPI_Allreduce of MPI_FLOAT`, ""},
		{"broadcast_count", "", zeroDiffers + `MPI_Bcast of 36 bytes.*ranks 1-3 +MPI_Bcast of 8 bytes`, ""},
		{"total_count", "", `warning.*count is that of one rank's block, not of all 4`, ""},
		{"skipped", "", `misuse.*A run with -seed 4 looks for it`, ""},
		{"skipped", "-seed 4", `parted 33 collectives earlier: rank 2 did not make the MPI_Allreduce \(@skipped_call\)`, ""},
		{"added", "-seed 4", `parted 1 collective earlier: rank 1 made a call of MPI_Allreduce \(@added_call\)`, ""},
		{"loop", "-seed 4", `repeat MPI_Allreduce \(@loop_call\) more often`, "parted"},
		{"two_branches", "-seed 4", `last collective together was MPI_Barrier \(@branches_barrier\)`, "parted"},
	})
	check(t, "testdata/shmem.c", []mistake{
		{"allocation", "", zeroDiffers + `shmem_malloc of 8 bytes`, ""},
		{"collect", "", zeroDiffers + `shmem_long_fcollect brings 8 bytes`, ""},
		{"barrier", "-seed 1", `rank 0 calls shmem_finalize where the other 3 call shmem_barrier_all`, ""},
		{"team", "", `rank 0 has reached shmem_finalize without calling shmem_team_sync on the shared team`, ""},
	})
}

func TestTruncationAndLeftoverNameWhatNearlyMatched(t *testing.T) {
	check(t, "testdata/mistakes.c", []mistake{
		{"short_type", "", `4 MPI_DOUBLE sent, 4 MPI_FLOAT expected`, ""},
		{"swapped_sends", "-seed 4", `which would fit +@fitting_send`, ""},
		{"swapped_receives", "", `posted later +@fitting_receive`, ""},
		{"leftover", "", `warning: a request was never completed: rank 1 receives tag 7, but rank 0 has sent tag 8`, ""},
	})
}
