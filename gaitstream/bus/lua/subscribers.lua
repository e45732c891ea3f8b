-- For each subscriber with a place: its name, how many events up to the position ARGV[1] it has
-- not finished with, and for how many ms the oldest of them has waited.
local COUNTED = 1000 -- Events are counted one by one up to this many, which keeps the step short.

local groups, found = redis.pcall('XINFO', 'GROUPS', events), {}
for i, list in ipairs(groups.err and {} or groups) do
  local group = as_table(list)
  local pending = call('XPENDING', events, group.name, '-', ARGV[1], COUNTED)
  local unread = call('XRANGE', events, '(' .. group['last-delivered-id'], ARGV[1], 'COUNT', COUNTED)
  local behind = #unread
  if behind == COUNTED then
    -- The server's own figure is missing or too high once entries have been removed.
    behind = math.max(math.min(group.lag or 0, call('XLEN', events) - #pending), COUNTED)
  end
  local oldest = pending[1] or unread[1]
  found[i] = {group.name, behind + #pending, oldest and now - id_ms(oldest[1]) or 0}
end
return found
