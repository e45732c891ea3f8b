-- Remove a damaged model and keep the reason, unless it has been replaced meanwhile.
if call('HGET', model, 'version') == ARGV[1] then
  call('HDEL', model, 'version', 'payload')
  call('HSET', model, 'fault', ARGV[2])
end
