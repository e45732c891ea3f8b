-- Move a message that cannot be processed off the queue, with the reason.
set_aside(ARGV[1], fields_of(cycles, ARGV[1]) or {}, ARGV[2])
