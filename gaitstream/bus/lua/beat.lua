-- Store a heartbeat as its time, a space, and its facts. Returns 1 for a name that is new.
local KEPT_MS = {worker = 600 * 1000, camera = 24 * 3600 * 1000}

ignore_memory_limit()
local new = call('HSET', health, ARGV[1], whole(now) .. ' ' .. ARGV[2])
if new == 1 and string.match(ARGV[1], '^worker:') then
  -- Each start of a worker adds a name, so this is the time to clear out the long dead.
  for name, beat in pairs(as_table(call('HGETALL', health))) do
    if now - id_ms(beat) > KEPT_MS[string.match(name, '^%a+')] then call('HDEL', health, name) end
  end
end
return new
