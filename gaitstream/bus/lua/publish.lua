-- Replace the model, or with no version only withdraw older ones. Never go back a generation.
local gallery, generation, replaces, version = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
local held = call('HMGET', model, 'gallery', 'generation')
local held_generation = held[1] == gallery and tonumber(held[2]) or -1

if held[1] and held[1] ~= gallery and held[1] ~= replaces then return 'foreign' end
if held_generation > generation or (held_generation == generation and not version) then
  return 'older'
end
call('DEL', model)
call('HSET', model, 'gallery', gallery, 'generation', ARGV[2])
if version then call('HSET', model, 'version', version, 'people', ARGV[5], 'payload', ARGV[6]) end
return 'done'
