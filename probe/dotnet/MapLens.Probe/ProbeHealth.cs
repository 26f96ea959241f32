namespace MapLens;

/// <summary>The probe's own figures. Counts run from its start, and are brought up to date at each flush.</summary>
public readonly record struct ProbeHealth
{
    /// <summary>Maps registered and not released.</summary>
    public long LiveMaps { get; internal init; }

    /// <summary>Frames that reached the spool.</summary>
    public long FramesWritten { get; internal init; }

    /// <summary>Their size.</summary>
    public long BytesWritten { get; internal init; }

    /// <summary>Events that did not fit the queue. When this rises, reconcile each map.</summary>
    public long DroppedEvents { get; internal init; }

    /// <summary>Frames that could not be written, or were deleted before they were collected.</summary>
    public long DroppedFrames { get; internal init; }

    /// <summary>Maps, loops and phases that were refused: one too many, or a blank or overlong name.</summary>
    public long RefusedMaps { get; internal init; }

    /// <summary>Time given up because the wall clock stepped back over it.</summary>
    public TimeSpan DroppedTime { get; internal init; }

    /// <summary>Runs of activities whose cost was not recorded, since their recorder had no room.</summary>
    public long DroppedActivities { get; internal init; }

    /// <summary>Why the latest write failed, if it did.</summary>
    public string? WriteError { get; internal init; }
}
