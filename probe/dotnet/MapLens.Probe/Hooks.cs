using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>The functions of maplens.h that never block, and so need not tell the garbage collector.</summary>
/// <remarks>
/// They are pointers, because the runtime binds an import marked SuppressGCTransition while it
/// compiles the caller. With the library missing that throws, even if the call is never made.
/// </remarks>
internal static unsafe class Hooks
{
    private static readonly nint s_library =
        NativeLibrary.TryLoad(Native.Library, typeof(Hooks).Assembly, null, out var library) ? library : 0;

    /// <summary>A function that was not found, if there is one.</summary>
    internal static string? Missing { get; private set; }

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_tick =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_tick));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, uint, void> maplens_tick_weighted =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, uint, void>)Find(nameof(maplens_tick_weighted));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, ulong, uint, void> maplens_server_tick_weighted =
        (delegate* unmanaged[SuppressGCTransition]<nint, ulong, uint, void>)Find(nameof(maplens_server_tick_weighted));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, Lap> maplens_lap_start =
        (delegate* unmanaged[SuppressGCTransition]<nint, Lap>)Find(nameof(maplens_lap_start));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Lap*, MapHandle, void> maplens_lap_record =
        (delegate* unmanaged[SuppressGCTransition]<Lap*, MapHandle, void>)Find(nameof(maplens_lap_record));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Lap*, ulong> maplens_lap_split =
        (delegate* unmanaged[SuppressGCTransition]<Lap*, ulong>)Find(nameof(maplens_lap_split));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_work =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_work));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_cpu =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_cpu));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_npc_interactions =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_npc_interactions));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_mob_kills =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_mob_kills));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, ulong, void> maplens_packets_in =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, ulong, void>)Find(nameof(maplens_packets_in));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, ulong, void> maplens_packets_out =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, ulong, void>)Find(nameof(maplens_packets_out));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_set_mobs =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_set_mobs));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_set_npcs =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_set_npcs));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_set_memory_bytes =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_set_memory_bytes));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, void> maplens_load_started =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, void>)Find(nameof(maplens_load_started));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, LoadOutcome, void> maplens_load_finished =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, LoadOutcome, void>)Find(nameof(maplens_load_finished));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, void> maplens_mobs_evicted =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, void>)Find(nameof(maplens_mobs_evicted));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_mobs_respawned =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_mobs_respawned));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, void> maplens_unloaded =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, void>)Find(nameof(maplens_unloaded));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, long, long, void> maplens_boss_killed =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, long, long, void>)Find(nameof(maplens_boss_killed));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void> maplens_boss_spawned =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void>)Find(nameof(maplens_boss_spawned));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void> maplens_enter =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void>)Find(nameof(maplens_enter));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void> maplens_leave =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, long, void>)Find(nameof(maplens_leave));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, long, bool, void> maplens_set_idle =
        (delegate* unmanaged[SuppressGCTransition]<nint, long, bool, void>)Find(nameof(maplens_set_idle));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, long, bool, void> maplens_set_ignored =
        (delegate* unmanaged[SuppressGCTransition]<nint, long, bool, void>)Find(nameof(maplens_set_ignored));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, bool> maplens_is_live =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, bool>)Find(nameof(maplens_is_live));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void> maplens_set_mob_memory_bytes =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, ulong, void>)Find(nameof(maplens_set_mob_memory_bytes));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<MapHandle, Phase, ulong, void> maplens_phase_work =
        (delegate* unmanaged[SuppressGCTransition]<MapHandle, Phase, ulong, void>)Find(nameof(maplens_phase_work));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, ulong, uint, void> maplens_loop_round =
        (delegate* unmanaged[SuppressGCTransition]<nint, ulong, uint, void>)Find(nameof(maplens_loop_round));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, MapHandle, ulong, uint, void> maplens_loop_tick =
        (delegate* unmanaged[SuppressGCTransition]<nint, MapHandle, ulong, uint, void>)Find(nameof(maplens_loop_tick));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, MapHandle, Phase, ulong, void> maplens_loop_work =
        (delegate* unmanaged[SuppressGCTransition]<nint, MapHandle, Phase, ulong, void>)Find(nameof(maplens_loop_work));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, Recorder.State*, void> maplens_round_begin =
        (delegate* unmanaged[SuppressGCTransition]<nint, Recorder.State*, void>)Find(nameof(maplens_round_begin));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<nint, Recorder.State*, void> maplens_recorder_begin =
        (delegate* unmanaged[SuppressGCTransition]<nint, Recorder.State*, void>)Find(nameof(maplens_recorder_begin));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, void> maplens_recorder_end =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, void>)Find(nameof(maplens_recorder_end));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, void> maplens_recorder_lap =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, void>)Find(nameof(maplens_recorder_lap));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, void> maplens_recorder_lap_work =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, void>)Find(nameof(maplens_recorder_lap_work));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, void> maplens_recorder_lap_phase =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, void>)Find(nameof(maplens_recorder_lap_phase));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, ulong> maplens_recorder_skip =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, ulong>)Find(nameof(maplens_recorder_skip));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, ulong, void> maplens_recorder_tick =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, ulong, void>)Find(nameof(maplens_recorder_tick));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, ulong, void> maplens_recorder_work =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, ulong, void>)Find(nameof(maplens_recorder_work));

    internal static readonly delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, ulong, void> maplens_recorder_phase =
        (delegate* unmanaged[SuppressGCTransition]<Recorder.State*, MapHandle, Phase, ulong, void>)Find(nameof(maplens_recorder_phase));

    /// <summary>Makes the fields be filled before <see cref="Missing"/> is read.</summary>
    static Hooks()
    {
    }

    private static nint Find(string name)
    {
        if (s_library != 0 && NativeLibrary.TryGetExport(s_library, name, out var address)) return address;
        Missing = name;
        return 0;
    }
}
