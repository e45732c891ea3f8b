-- Queue a message if there is room. Nothing that is queued is ever trimmed to make room.
local limit, will_wait = tonumber(ARGV[1]), ARGV[2] == '1'

-- A message with a path comes with the time of the latest erasure that its sender knows of.
for _, note in ipairs(ARGV[8] and call('HVALS', erased) or {}) do
  if id_ms(note) > tonumber(ARGV[8]) then return -1 end
end
if call('XLEN', cycles) < limit then
  enqueue(ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7], '0')
  return 1
end
if not will_wait then
  count('produced', 1)
  count('dropped', 1)
end
return 0
