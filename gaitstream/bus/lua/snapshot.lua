-- Read all that `status` shows, at one instant.
local head = call('XRANGE', cycles, '-', '+', 'COUNT', 1)[1]
local pending = redis.pcall('XPENDING', cycles, GROUP)
local newest_aside = {}
for i, entry in ipairs(call('XREVRANGE', aside, '+', '-', 'COUNT', ARGV[1])) do
  local fields = as_table(entry[2])
  newest_aside[i] = {entry[1], fields.track, fields.reason}
end
return {
  now,
  {call('XLEN', cycles), pending.err and 0 or pending[1], head and now - id_ms(head[1]) or 0},
  {call('ZCARD', open), call('XLEN', aside), call('XLEN', events)},
  newest_aside,
  call('HMGET', model, 'version', 'people', 'fault'),
  call('HGETALL', counts),
  call('HGETALL', health),
}
