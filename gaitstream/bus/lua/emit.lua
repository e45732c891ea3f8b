-- Add an event that is no verdict. A new one adds 1 to the total that ARGV[5] names, if any.
ignore_memory_limit()
if emit_once('event/' .. ARGV[3], ARGV[4], ARGV[2], tonumber(ARGV[1])) and ARGV[5] then
  count(ARGV[5], 1)
end
