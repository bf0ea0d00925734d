// Ethogram's agents for C#. In Unity, copy this file into Assets, and the native library into Assets/Plugins.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Ethogram
{
    public enum Status { Ok, Ended, Blocked, BadArgument, BadModel, BadSave, TooManySteps, Internal }

    public sealed class EthogramException : Exception
    {
        public readonly Status Status;

        internal EthogramException(Status status, string message) : base(message) { Status = status; }
    }

    /// <summary>An action with its times in seconds. Start counts from the beginning of the case.</summary>
    public struct Step
    {
        public string Action;
        public double Wait, Duration, Start;
    }

    /// <summary>The types of a model.json, with their models.</summary>
    public sealed class Population : SafeHandle
    {
        public readonly IList<string> Actions, Types;

        public Population(string json) : base(IntPtr.Zero, true)
        {
            Native.Check(Native.ethogram_population_load(Native.Bytes(json), out handle));
            Actions = Names(Native.ethogram_action_name);
            Types = Names(Native.ethogram_type_name);
        }

        /// <summary>With a null type, the seed draws one by the shares. Give each agent its own seed.</summary>
        public Agent NewAgent(string type, ulong seed)
        {
            IntPtr agent;
            Native.Check(Native.ethogram_agent_new(this, Native.Bytes(type), seed, out agent));
            return new Agent(agent, Actions);
        }

        /// <summary>An agent that goes on exactly as the one that was saved.</summary>
        public Agent RestoreAgent(string saved)
        {
            IntPtr agent;
            Native.Check(Native.ethogram_agent_restore(this, Native.Bytes(saved), out agent));
            return new Agent(agent, Actions);
        }

        public override bool IsInvalid { get { return handle == IntPtr.Zero; } }

        protected override bool ReleaseHandle() { Native.ethogram_population_free(handle); return true; }

        IList<string> Names(Func<Population, uint, IntPtr> nameAt)
        {
            var names = new List<string>();
            for (string name; (name = Native.Text(nameAt(this, (uint)names.Count), this)) != null;) names.Add(name);
            return names.AsReadOnly();
        }
    }

    /// <summary>One individual, with random numbers of its own. Use it from one thread at a time.</summary>
    public sealed class Agent : SafeHandle
    {
        readonly IList<string> actions;

        internal Agent(IntPtr agent, IList<string> actions) : base(IntPtr.Zero, true)
        {
            SetHandle(agent);
            this.actions = actions;
        }

        public string Type { get { return Native.Text(Native.ethogram_agent_type(this), this); } }

        /// <summary>The decision point that the next step will take, or null.</summary>
        public string Decision
        {
            get { IntPtr name; Native.Check(Native.ethogram_agent_decision(this, out name)); return Native.Text(name, this); }
        }

        /// <summary>Ok with a step; Ended, after which a new case begins; or Blocked, if every way on is forbidden.</summary>
        public Status Step(out Step step)
        {
            Native.Step taken;
            var status = Native.ethogram_agent_step(this, out taken);
            if (status != Status.Ended && status != Status.Blocked) Native.Check(status);
            step = status == Status.Ok ? Named(taken) : default(Step);
            return status;
        }

        /// <summary>Takes an action in place of its own choice, with drawn times.</summary>
        public Step Force(string action) { return Tell(action); }

        /// <summary>Takes an action that really happened. A time that is not given is drawn.</summary>
        public Step Tell(string action, double start = double.NaN, double duration = double.NaN)
        {
            Native.Step taken;
            Native.Check(Native.ethogram_agent_tell(this, Native.Bytes(action), start, duration, out taken));
            return Named(taken);
        }

        /// <summary>Takes back its last step.</summary>
        public void Undo() { Native.Check(Native.ethogram_agent_undo(this)); }

        public void Restart() { Native.Check(Native.ethogram_agent_restart(this)); }

        /// <summary>Holds until it is allowed again. Null is the end.</summary>
        public void Forbid(string action) { Native.Check(Native.ethogram_agent_forbid(this, Native.Bytes(action))); }

        public void Allow(string action) { Native.Check(Native.ethogram_agent_allow(this, Native.Bytes(action))); }

        /// <summary>With a null value, it is drawn again.</summary>
        public void SetInput(string name, string value)
        {
            Native.Check(Native.ethogram_agent_set_input(this, Native.Bytes(name), Native.Bytes(value)));
        }

        /// <summary>The value that an input has now, or null.</summary>
        public string Input(string name)
        {
            IntPtr value;
            Native.Check(Native.ethogram_agent_input(this, Native.Bytes(name), out value));
            return Native.Text(value, this);
        }

        /// <summary>With null, the cycle's rules decide again.</summary>
        public void SetRounds(string decision, int? rounds)
        {
            int given = rounds.HasValue ? Math.Max(rounds.Value, 0) : -1;
            Native.Check(Native.ethogram_agent_set_rounds(this, Native.Bytes(decision), given));
        }

        /// <summary>When its cases begin, such as "2024-03-01 08:00".</summary>
        public void SetArrival(string time) { Native.Check(Native.ethogram_agent_set_arrival(this, Native.Bytes(time))); }

        /// <summary>The ways on, the likeliest first. A null action is the end.</summary>
        public IList<KeyValuePair<string, double>> Chances()
        {
            IntPtr first;
            UIntPtr count;
            Native.Check(Native.ethogram_agent_chances(this, out first, out count));
            var chances = new List<KeyValuePair<string, double>>();
            for (int index = 0; index < (int)count; index++)
            {
                var way = Marshal.PtrToStructure<Native.Chance>(first + index * Marshal.SizeOf<Native.Chance>());
                chances.Add(new KeyValuePair<string, double>(Native.Text(way.action, this), way.chance));
            }
            return chances;
        }

        /// <summary>All that it is, as JSON, without its population.</summary>
        public string Save()
        {
            IntPtr saved;
            Native.Check(Native.ethogram_agent_save(this, out saved));
            return Native.Text(saved, this);
        }

        public override bool IsInvalid { get { return handle == IntPtr.Zero; } }

        protected override bool ReleaseHandle() { Native.ethogram_agent_free(handle); return true; }

        Step Named(Native.Step step)
        {
            return new Step { Action = actions[(int)step.index], Wait = step.wait, Duration = step.duration, Start = step.start };
        }
    }

    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "ethogram_embed";
#endif

        [StructLayout(LayoutKind.Sequential)]
        internal struct Step { public double wait, duration, start; public uint index; public IntPtr action; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Chance { public double chance; public IntPtr action; }

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw new EthogramException(status, Text(ethogram_error_message(), null));
        }

        internal static byte[] Bytes(string text) { return text == null ? null : Encoding.UTF8.GetBytes(text + "\0"); }

        // The owner must not be collected while its text is read.
        internal static string Text(IntPtr text, object owner)
        {
            var copy = text == IntPtr.Zero ? null : Marshal.PtrToStringUTF8(text);
            GC.KeepAlive(owner);
            return copy;
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr ethogram_error_message();
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_population_load(byte[] json, out IntPtr population);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void ethogram_population_free(IntPtr population);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr ethogram_action_name(Population population, uint index);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr ethogram_type_name(Population population, uint index);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_new(Population population, byte[] type, ulong seed, out IntPtr agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_restore(Population population, byte[] saved, out IntPtr agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void ethogram_agent_free(IntPtr agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr ethogram_agent_type(Agent agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_step(Agent agent, out Step step);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_tell(Agent agent, byte[] action, double start, double duration, out Step step);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_undo(Agent agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_restart(Agent agent);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_forbid(Agent agent, byte[] action);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_allow(Agent agent, byte[] action);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_set_input(Agent agent, byte[] name, byte[] value);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_set_rounds(Agent agent, byte[] decision, int rounds);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_set_arrival(Agent agent, byte[] time);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_chances(Agent agent, out IntPtr chances, out UIntPtr count);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_save(Agent agent, out IntPtr saved);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_input(Agent agent, byte[] name, out IntPtr value);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status ethogram_agent_decision(Agent agent, out IntPtr name);
    }
}
