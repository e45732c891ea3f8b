-- Read the next entries of a stream, and return the last id and those that an erasure may change.
-- ARGV: the stream, the id to start after, how many to read, how many person ids follow, those
-- ids, and then tracks. An entry that is not an event is always returned.
local people_end = 4 + tonumber(ARGV[4])
local tracks = {}
for i = people_end + 1, #ARGV do tracks[ARGV[i]] = true end

local function is_suspect(event)
  if not event or string.find(event, 'input":"', 1, true) then return true end
  for i = 5, people_end do
    if string.find(event, ARGV[i], 1, true) then return true end
  end
  local _, quote = string.find(event, 'track":"', 1, true)
  return quote and tracks[string.match(event, '^[^"]*', quote + 1)]
end

local entries = call('XRANGE', ARGV[1], '(' .. ARGV[2], '+', 'COUNT', ARGV[3])
local suspects = {}
for _, entry in ipairs(entries) do
  if is_suspect(as_table(entry[2]).event) then suspects[#suspects + 1] = entry end
end
return {#entries, #entries > 0 and entries[#entries][1] or ARGV[2], suspects}
