-- Count the messages of one origin among those that were set aside last.
local own = 0
for _, entry in ipairs(call('XREVRANGE', aside, '+', '-', 'COUNT', 1000)) do
  if as_table(entry[2]).origin == ARGV[1] then own = own + 1 end
end
return own
