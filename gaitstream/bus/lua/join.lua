-- Give a subscriber its place after ARGV[2], unless it has one. Works on a full server too.
ignore_memory_limit()
if call('EXISTS', events) == 1 then
  for _, list in ipairs(call('XINFO', 'GROUPS', events)) do
    if as_table(list).name == ARGV[1] then return end
  end
end
call('XGROUP', 'CREATE', events, ARGV[1], ARGV[2], 'MKSTREAM')
