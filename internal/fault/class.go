package fault

// Class is an MPI error class, numbered as in the standard ABI.
type Class int

// The predefined classes.
const ( //c:mpi
	Success              Class = iota // = MPI_SUCCESS
	Buffer                            // = MPI_ERR_BUFFER
	Count                             // = MPI_ERR_COUNT
	Type                              // = MPI_ERR_TYPE
	Tag                               // = MPI_ERR_TAG
	Comm                              // = MPI_ERR_COMM
	Rank                              // = MPI_ERR_RANK
	Request                           // = MPI_ERR_REQUEST
	Root                              // = MPI_ERR_ROOT
	Group                             // = MPI_ERR_GROUP
	Op                                // = MPI_ERR_OP
	Topology                          // = MPI_ERR_TOPOLOGY
	Dims                              // = MPI_ERR_DIMS
	Arg                               // = MPI_ERR_ARG
	Unknown                           // = MPI_ERR_UNKNOWN
	Truncate                          // = MPI_ERR_TRUNCATE
	Other                             // = MPI_ERR_OTHER
	Intern                            // = MPI_ERR_INTERN
	Pending                           // = MPI_ERR_PENDING
	InStatus                          // = MPI_ERR_IN_STATUS
	Access                            // = MPI_ERR_ACCESS
	Amode                             // = MPI_ERR_AMODE
	Assert                            // = MPI_ERR_ASSERT
	BadFile                           // = MPI_ERR_BAD_FILE
	Base                              // = MPI_ERR_BASE
	Conversion                        // = MPI_ERR_CONVERSION
	Disp                              // = MPI_ERR_DISP
	DupDatarep                        // = MPI_ERR_DUP_DATAREP
	FileExists                        // = MPI_ERR_FILE_EXISTS
	FileInUse                         // = MPI_ERR_FILE_IN_USE
	File                              // = MPI_ERR_FILE
	InfoKey                           // = MPI_ERR_INFO_KEY
	InfoNoKey                         // = MPI_ERR_INFO_NOKEY
	InfoValue                         // = MPI_ERR_INFO_VALUE
	Info                              // = MPI_ERR_INFO
	IO                                // = MPI_ERR_IO
	Keyval                            // = MPI_ERR_KEYVAL
	LockType                          // = MPI_ERR_LOCKTYPE
	Name                              // = MPI_ERR_NAME
	NoMem                             // = MPI_ERR_NO_MEM
	NotSame                           // = MPI_ERR_NOT_SAME
	NoSpace                           // = MPI_ERR_NO_SPACE
	NoSuchFile                        // = MPI_ERR_NO_SUCH_FILE
	Port                              // = MPI_ERR_PORT
	Quota                             // = MPI_ERR_QUOTA
	ReadOnly                          // = MPI_ERR_READ_ONLY
	RMAAttach                         // = MPI_ERR_RMA_ATTACH
	RMAConflict                       // = MPI_ERR_RMA_CONFLICT
	RMARange                          // = MPI_ERR_RMA_RANGE
	RMAShared                         // = MPI_ERR_RMA_SHARED
	RMASync                           // = MPI_ERR_RMA_SYNC
	Service                           // = MPI_ERR_SERVICE
	Size                              // = MPI_ERR_SIZE
	Spawn                             // = MPI_ERR_SPAWN
	UnsupportedDatarep                // = MPI_ERR_UNSUPPORTED_DATAREP
	UnsupportedOperation              // = MPI_ERR_UNSUPPORTED_OPERATION
	Win                               // = MPI_ERR_WIN
	RMAFlavor                         // = MPI_ERR_RMA_FLAVOR
	ProcAborted                       // = MPI_ERR_PROC_ABORTED
	ValueTooLarge                     // = MPI_ERR_VALUE_TOO_LARGE
	Session                           // = MPI_ERR_SESSION
	Errhandler                        // = MPI_ERR_ERRHANDLER
	ABI                               // = MPI_ERR_ABI
)

// String gives the name of the class in C.
func (c Class) String() string {
	if c < 0 || int(c) >= len(classNames) {
		return "a user-defined error class"
	}
	return classNames[c]
}
