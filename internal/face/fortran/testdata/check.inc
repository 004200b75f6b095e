subroutine check(right, what)
  logical, intent(in) :: right
  character(len=*), intent(in) :: what
  if (right) return
  print *, 'wrong: ', what
  error stop 1
end subroutine
