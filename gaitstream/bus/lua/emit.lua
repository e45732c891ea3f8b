-- Add an event that is not a walk.
ignore_memory_limit()
emit_once('event/' .. ARGV[3], ARGV[4], ARGV[2], tonumber(ARGV[1]))
