using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

using static MapLens.Native;

namespace MapLens;

/// <summary>
/// Decides what to evict, unload and preload, by a policy file and the entries that the probe is told of.
/// The host does the loading. Start one, and call it from any thread.
/// </summary>
public sealed class Keeper : IDisposable
{
    // Zero beside a probe that records nothing. The library never frees it.
    private readonly nint _keeper;
    private readonly KeeperOptions _options;
    private readonly BossStorageBridge? _bridge;
    private readonly ConcurrentDictionary<ulong, KeptMap> _maps = new();
    private readonly object _lock = new();
    private GCHandle _bridgeHandle;

    private unsafe Keeper(nint probe, KeeperOptions options)
    {
        _options = options;
        if (probe == 0) return;
        var config = new maplens_keeper_config
        {
            size = (nuint)sizeof(maplens_keeper_config),
            max_loaded = (uint)Launcher.Positive(options.MaxLoaded, int.MaxValue, nameof(options.MaxLoaded)),
            max_players = (uint)Launcher.Positive(options.MaxPlayers, int.MaxValue, nameof(options.MaxPlayers)),
            load_timeout_ms = (uint)Launcher.Positive((long)options.LoadTimeout.TotalMilliseconds, uint.MaxValue, nameof(options.LoadTimeout)),
            flags = options.IsActive ? MAPLENS_KEEPER_ACTIVE : 0,
            policy = Utf8StringMarshaller.ConvertToUnmanaged(options.Policy),
            state = Utf8StringMarshaller.ConvertToUnmanaged(options.State),
            former_state = Utf8StringMarshaller.ConvertToUnmanaged(options.FormerState),
        };
        maplens_boss_storage functions;
        if (options.BossStorage is { } storage)
        {
            _bridgeHandle = GCHandle.Alloc(_bridge = new(storage));
            functions = BossStorageBridge.Functions(_bridgeHandle);
            config.boss_storage = &functions;
        }
        const int ErrorSize = 512;
        var error = stackalloc byte[ErrorSize];
        _keeper = maplens_keeper_start(probe, config, error, ErrorSize);
        Utf8StringMarshaller.Free(config.policy);
        Utf8StringMarshaller.Free(config.state);
        Utf8StringMarshaller.Free(config.former_state);
        if (_keeper == 0)
        {
            Dispose();
            throw new ArgumentException(Utf8StringMarshaller.ConvertToManaged(error), nameof(options));
        }
    }

    /// <summary>
    /// False beside a probe that records nothing. Each map is then loaded once and stays, and no boss
    /// deadline is kept.
    /// </summary>
    public bool IsEnabled => _keeper != 0;

    /// <summary>Takes short locks, and allocates.</summary>
    public unsafe KeeperStatus Status
    {
        get
        {
            if (_keeper == 0) return new() { Problem = "the probe records nothing, so no map is unloaded and no boss deadline is kept" };
            maplens_keeper_get_status(_keeper, out var status, (nuint)sizeof(maplens_keeper_status));
            var problem = Text(status.problem);
            if (problem is not null && _bridge?.Fault is { } fault) problem += $" ({fault})";
            return new(Text(status.policy_version), problem, (long)status.managed_maps, (long)status.loaded_maps, (long)status.unsaved_kills);

            static string? Text(byte* text) => *text == 0 ? null : Utf8StringMarshaller.ConvertToManaged(text);
        }
    }

    /// <summary>
    /// Reads the policy and the boss deadlines. Call it before the probe's first event. A bad policy file
    /// or disk shows in <see cref="Status"/>.
    /// </summary>
    /// <exception cref="ArgumentException">A setting is out of its range, or the probe cannot serve a keeper.</exception>
    public static Keeper Start(Probe probe, KeeperOptions options)
    {
        ArgumentNullException.ThrowIfNull(probe);
        ArgumentNullException.ThrowIfNull(options);
        return new(probe.Handle, options);
    }

    /// <summary>Puts a registered map under the keeper. An instance is loaded once, and gets no task.</summary>
    /// <param name="map">The same map gives the same result.</param>
    /// <param name="state">Its present state.</param>
    /// <param name="tag">Anything that the host wants to find on its tasks.</param>
    public KeptMap Manage(MapHandle map, Residency state, object? tag = null)
    {
        if (_keeper == 0) return new(0, map, state, tag, _options.LoadTimeout);
        lock (_lock)
        {
            // It is listed first, since a task for it may be due at once.
            var kept = _maps.GetOrAdd(map.Id, _ => new(_keeper, map, state, tag, _options.LoadTimeout));
            if (maplens_keeper_manage(_keeper, map, map.Id, (uint)state)) return kept;
            _maps.TryRemove(map.Id, out _);
            return new(0, map, state, tag, _options.LoadTimeout);
        }
    }

    /// <summary>
    /// Gives the next thing to do. Call it each round, after that round's entries, until it is false. It
    /// never blocks, allocates or touches the disk.
    /// </summary>
    public bool TryGetDue(out KeeperTask task)
    {
        task = _keeper != 0 && maplens_keeper_next_due(_keeper, out var ticket) ? new(_maps[ticket.tag], ticket) : default;
        return task.Action != KeeperAction.None;
    }

    /// <summary>A boss died. The probe records the kill, and the keeper's thread saves it at once.</summary>
    /// <param name="map">Where.</param>
    /// <param name="spawn">Names the same spawn point after a restart.</param>
    /// <param name="respawnAt">When it should be back.</param>
    /// <returns>The deadline that stands: the first one, if this kill was reported before.</returns>
    public DateTimeOffset BossKilled(MapHandle map, long spawn, DateTimeOffset respawnAt) => _keeper == 0
        ? respawnAt
        : DateTimeOffset.FromUnixTimeMilliseconds(maplens_keeper_boss_killed(_keeper, map, (ulong)spawn, BossStorageBridge.CeilingMs(respawnAt)));

    /// <summary>A boss appeared, which the probe records. Its next kill sets a new deadline.</summary>
    public void BossSpawned(MapHandle map, long spawn)
    {
        if (_keeper != 0) maplens_keeper_boss_spawned(_keeper, map, (ulong)spawn);
    }

    /// <summary>The time before which a boss must not appear, or null if it may now. Ask before each spawn.</summary>
    /// <param name="spawn">The spawn point.</param>
    /// <param name="longestRespawn">The longest that it stays dead. Used only where deadlines were lost or cannot be read.</param>
    public DateTimeOffset? BossDeadline(long spawn, TimeSpan longestRespawn) =>
        _keeper != 0 && maplens_keeper_boss_deadline(_keeper, (ulong)spawn, Unsigned((long)Math.Ceiling(longestRespawn.TotalMilliseconds))) is var ms and not 0
            ? DateTimeOffset.FromUnixTimeMilliseconds(ms)
            : null;

    /// <summary>
    /// Saves every kill so far, and reads those that other servers have saved. Await it before handing a
    /// map over and after taking one.
    /// </summary>
    /// <returns>False if either failed; <see cref="Status"/> says why.</returns>
    public Task<bool> SyncBossesAsync() => Task.Run(() => _keeper != 0 && maplens_keeper_sync_bosses(_keeper));

    /// <summary>Reads the policy file now, rather than within a second.</summary>
    public void ReloadPolicy()
    {
        if (_keeper != 0) maplens_keeper_reload_policy(_keeper);
    }

    /// <summary>Saves the boss kills and stops deciding. Players can still be admitted.</summary>
    public void Dispose()
    {
        if (_keeper != 0) maplens_keeper_shutdown(_keeper);
        lock (_lock)
        {
            if (_bridgeHandle.IsAllocated) _bridgeHandle.Free();
        }
    }
}
