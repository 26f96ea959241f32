using System.Buffers;
using System.Runtime.InteropServices;
using System.Text;

using static MapLens.Hooks;
using static MapLens.Native;

namespace MapLens;

/// <summary>
/// A registered map. Copy it freely, and call it from any thread. The default records nothing, and
/// so does a handle whose map was released or whose probe was disposed.
/// </summary>
/// <remarks>
/// No method throws or allocates on the managed heap. The ids <c>42</c> and <c>"42"</c> are the same
/// player. Negative amounts and durations count as zero.
/// </remarks>
[StructLayout(LayoutKind.Sequential)]
public readonly unsafe struct MapHandle
{
    // Zero where the native library may be missing, so no call is made.
    private readonly nint _cell;
    private readonly ulong _id;

    internal ulong Id => _id;

    /// <summary>False for a no-op handle, and once the map is released.</summary>
    public bool IsLive => _cell != 0 && maplens_is_live(this);

    /// <summary>A player arrived. That ends their stay on any other map of this server.</summary>
    public void Enter(long player)
    {
        if (_cell != 0) maplens_enter(this, player);
    }

    /// <inheritdoc cref="Enter(long)"/>
    public void Enter(string player)
    {
        if (_cell != 0) maplens_enter_text(this, player);
    }

    /// <summary>A player left. Harmless if they are not here.</summary>
    public void Leave(long player)
    {
        if (_cell != 0) maplens_leave(this, player);
    }

    /// <inheritdoc cref="Leave(long)"/>
    public void Leave(string player)
    {
        if (_cell != 0) maplens_leave_text(this, player);
    }

    /// <summary>
    /// Exactly these players are here now: the missing enter, and the others leave. Called about
    /// once a minute, it mends any enter or leave that was missed.
    /// </summary>
    public void Reconcile(ReadOnlySpan<long> players)
    {
        if (_cell == 0) return;
        fixed (long* first = players) maplens_reconcile(this, first, (nuint)players.Length);
    }

    /// <inheritdoc cref="Reconcile(ReadOnlySpan{long})"/>
    public void Reconcile(ReadOnlySpan<string> players)
    {
        if (_cell == 0) return;
        // One pooled buffer holds the pointers, then the texts that they point at.
        var size = players.Length * sizeof(byte*);
        foreach (var player in players)
        {
            if (player is null) return;
            size += Encoding.UTF8.GetByteCount(player) + 1;
        }
        var buffer = ArrayPool<byte>.Shared.Rent(size);
        fixed (byte* start = buffer)
        {
            var used = players.Length * sizeof(byte*);
            for (var index = 0; index < players.Length; index++)
            {
                ((byte**)start)[index] = start + used;
                used += Encoding.UTF8.GetBytes(players[index], buffer.AsSpan(used));
                buffer[used++] = 0;
            }
            maplens_reconcile_text(this, (byte**)start, (nuint)players.Length);
        }
        ArrayPool<byte>.Shared.Return(buffer);
    }

    /// <summary>One tick of this map took this long. A <see cref="Lap"/> does the timing too.</summary>
    public void Tick(TimeSpan took)
    {
        if (_cell != 0) maplens_tick(this, Nanoseconds(took));
    }

    /// <summary>One sampled tick that stands for <paramref name="weight"/> like it.</summary>
    public void Tick(TimeSpan took, int weight)
    {
        if (_cell != 0) maplens_tick_weighted(this, Nanoseconds(took), (uint)Unsigned(weight));
    }

    /// <summary>Work done for this map outside its tick, such as a script or a path search.</summary>
    public void Work(TimeSpan took)
    {
        if (_cell != 0) maplens_work(this, Nanoseconds(took));
    }

    /// <summary>Work done for this map outside its tick, in a phase.</summary>
    public void Work(Phase phase, TimeSpan took)
    {
        if (_cell != 0) maplens_phase_work(this, phase, Nanoseconds(took));
    }

    /// <summary>Processor time spent on this map since the last call.</summary>
    public void Cpu(TimeSpan used)
    {
        if (_cell != 0) maplens_cpu(this, Nanoseconds(used));
    }

    /// <summary>Players used NPCs this many times.</summary>
    public void NpcInteractions(long count = 1)
    {
        if (_cell != 0) maplens_npc_interactions(this, Unsigned(count));
    }

    /// <summary>This many mobs were killed.</summary>
    public void MobKills(long count = 1)
    {
        if (_cell != 0) maplens_mob_kills(this, Unsigned(count));
    }

    /// <summary>This many packets, of this many bytes in all, came from players here.</summary>
    public void PacketsIn(long packets, long bytes)
    {
        if (_cell != 0) maplens_packets_in(this, Unsigned(packets), Unsigned(bytes));
    }

    /// <summary>This many packets, of this many bytes in all, went to players here.</summary>
    public void PacketsOut(long packets, long bytes)
    {
        if (_cell != 0) maplens_packets_out(this, Unsigned(packets), Unsigned(bytes));
    }

    /// <summary>How many mobs are here now.</summary>
    public void SetMobs(long count)
    {
        if (_cell != 0) maplens_set_mobs(this, Unsigned(count));
    }

    /// <summary>How many NPCs are here now.</summary>
    public void SetNpcs(long count)
    {
        if (_cell != 0) maplens_set_npcs(this, Unsigned(count));
    }

    /// <summary>How much memory the map holds now.</summary>
    public void SetMemoryBytes(long bytes)
    {
        if (_cell != 0) maplens_set_memory_bytes(this, Unsigned(bytes));
    }

    /// <summary>The part of the map's memory that its mobs hold now, and that evicting them would free.</summary>
    public void SetMobMemoryBytes(long bytes)
    {
        if (_cell != 0) maplens_set_mob_memory_bytes(this, Unsigned(bytes));
    }

    /// <summary>The map began to load.</summary>
    public void LoadStarted()
    {
        if (_cell != 0) maplens_load_started(this);
    }

    /// <summary>A load ended, well or badly.</summary>
    public void LoadFinished(TimeSpan took, LoadOutcome outcome = LoadOutcome.Ready)
    {
        if (_cell != 0) maplens_load_finished(this, Nanoseconds(took), (uint)outcome);
    }

    /// <summary>The map's mobs were removed, while the map stays loaded.</summary>
    public void MobsEvicted()
    {
        if (_cell != 0) maplens_mobs_evicted(this);
    }

    /// <summary>Evicted mobs were brought back.</summary>
    public void MobsRespawned(TimeSpan took)
    {
        if (_cell != 0) maplens_mobs_respawned(this, Nanoseconds(took));
    }

    /// <summary>The map was unloaded. The handle stays good for the next load.</summary>
    public void Unloaded()
    {
        if (_cell != 0) maplens_unloaded(this);
    }

    /// <summary>The boss of a spawn point died, and must not be back before the given time.</summary>
    public void BossKilled(long spawn, DateTimeOffset earliestRespawn)
    {
        if (_cell != 0) maplens_boss_killed(this, (ulong)spawn, earliestRespawn.ToUnixTimeMilliseconds());
    }

    /// <summary>The boss of a spawn point appeared.</summary>
    public void BossSpawned(long spawn)
    {
        if (_cell != 0) maplens_boss_spawned(this, (ulong)spawn);
    }

    /// <summary>
    /// Gives the map back, as when an instance closes. Anyone still on it leaves. Unlike the other
    /// methods, this takes a short lock.
    /// </summary>
    public void Release()
    {
        if (_cell != 0) maplens_release(this);
    }
}
