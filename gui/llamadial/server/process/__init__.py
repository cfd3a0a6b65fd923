"""Child processes that never outlive this one."""

MARK = "LLAMADIAL_FAMILY_"  # with a random ending, the name of a variable that a child's descendants inherit
