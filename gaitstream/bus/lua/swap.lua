-- Put a cleaned copy in the place of a stream, with every subscriber where it was.
-- ARGV: the stream, the copy, the last id that was looked at, and the entries in the copy.
local stream, copy = ARGV[1], ARGV[2]

if call('XLEN', copy) ~= tonumber(ARGV[4]) then
  return redis.error_reply('ERR the server lost data while a stream was being cleaned')
end
for _, entry in ipairs(call('XRANGE', stream, '(' .. ARGV[3], '+')) do
  call('XADD', copy, entry[1], unpack(entry[2]))
end
local oldest = call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
if not oldest or call('EXISTS', copy) == 0 then
  call('DEL', copy)
  call('XTRIM', stream, 'MAXLEN', 0)
  return
end
call('XTRIM', copy, 'MINID', oldest[1])

for _, list in ipairs(call('XINFO', 'GROUPS', stream)) do
  local group = as_table(list)
  call('XGROUP', 'CREATE', copy, group.name, group['last-delivered-id'])
  for _, held in ipairs(call('XPENDING', stream, group.name, '-', '+', group.pending + 1)) do
    local id, consumer, idle, deliveries = unpack(held)
    call('XCLAIM', copy, group.name, consumer, 0, id,
      'IDLE', whole(idle), 'RETRYCOUNT', whole(deliveries), 'FORCE', 'JUSTID')
  end
end
call('RENAME', copy, stream)
