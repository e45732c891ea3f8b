-- Put the cleaned copy in the place of a stream, with every subscriber where it was.
-- ARGV: the stream, the last id in the copy's range, and the entries in the copy, and then the
-- changes to later entries.
local stream, copied_to = ARGV[1], ARGV[2]
local BATCH = 200 -- Entries that are in both streams at once.
ignore_memory_limit()
if call('XLEN', cleaned) ~= tonumber(ARGV[3]) then
  return redis.error_reply('ERR the server lost data while a stream was being cleaned')
end
local oldest = call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
if not oldest then return call('DEL', cleaned) end

local changes = changes_from(4)
repeat
  local batch = call('XRANGE', stream, '(' .. copied_to, '+', 'COUNT', BATCH)
  copy_cleaned(batch, changes)
  if #batch == BATCH then
    copied_to = batch[BATCH][1]
    call('XTRIM', stream, 'MINID', copied_to)
  end
until #batch < BATCH

if call('EXISTS', cleaned) == 0 then return call('XTRIM', stream, 'MAXLEN', 0) end
call('XTRIM', cleaned, 'MINID', oldest[1])
for _, list in ipairs(call('XINFO', 'GROUPS', stream)) do
  local group = as_table(list)
  call('XGROUP', 'CREATE', cleaned, group.name, group['last-delivered-id'])
  for _, held in ipairs(call('XPENDING', stream, group.name, '-', '+', group.pending + 1)) do
    local id, consumer, idle, deliveries = unpack(held)
    call('XCLAIM', cleaned, group.name, consumer, 0, id,
      'IDLE', whole(idle), 'RETRYCOUNT', whole(deliveries), 'FORCE', 'JUSTID')
  end
end
call('RENAME', cleaned, stream)
