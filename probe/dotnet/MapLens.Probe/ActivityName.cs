using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>
/// The name of something that a loop does, such as a script or a query. Use it only with the probe
/// that gave it. The default is no name.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct ActivityName
{
    private readonly uint _id;
}

/// <summary>An <see cref="Recorder.Enter">entered</see> activity, which is left when this is disposed.</summary>
public readonly struct ActivityScope : IDisposable
{
    private readonly Recorder? _recorder;
    private readonly uint _depth;

    internal ActivityScope(Recorder recorder, uint depth)
    {
        _recorder = recorder;
        _depth = depth;
    }

    /// <summary>
    /// Leaves the activity, and records that this run of it took so long, with all that was nested in
    /// it. That only names time: a map's cost is recorded by a tick or by work.
    /// </summary>
    public void Finish(TimeSpan took) => _recorder?.FinishActivity(_depth, took);

    /// <summary>Leaves the activity, and any that are still open inside it.</summary>
    public void Dispose() => _recorder?.LeaveActivity(_depth);
}
