-- Note an erasure, ARGV[1], for ARGV[3] seconds: its time, a space, and the marks in ARGV[2].
ignore_memory_limit()
call('HSET', erased, ARGV[1], whole(now) .. ' ' .. ARGV[2])
for id, note in pairs(as_table(call('HGETALL', erased))) do
  if now - id_ms(note) > ARGV[3] * 1000 then call('HDEL', erased, id) end
end
call('EXPIRE', erased, ARGV[3])
