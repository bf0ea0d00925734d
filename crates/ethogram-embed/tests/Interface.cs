// The members of the C# wrapper that its example does not use: Interface.exe town.json
using System;
using System.IO;
using Ethogram;

static class Interface
{
    static void Expect<T>(T found, T wanted)
    {
        if (!Equals(found, wanted)) throw new Exception($"{found} is not {wanted}");
    }

    static void Main(string[] arguments)
    {
        var town = new Population(File.ReadAllText(arguments[0]));
        var guard = town.NewAgent(town.Types[0], 1);
        Step step;
        guard.SetArrival("2024-03-01 08:00");
        guard.SetInput("alarm", "on");
        guard.SetRounds("sell", 2);
        Expect(guard.Input("alarm"), "on");
        Expect(guard.Tell("look", 30, 4).Duration, 4.0);
        Expect(guard.Decision, "after look");
        guard.Forbid("fight");
        Expect(guard.Step(out step), Status.Blocked);
        guard.Allow("fight");
        guard.Force("rest");
        Expect(guard.Chances()[0].Key, null);
        guard.Undo();
        Expect(guard.Chances()[0].Key, "fight");
        guard.Restart();
        Expect(guard.Chances()[0].Value, 1.0);
        try { guard.Force("tänzeln"); throw new Exception("an unknown action was taken"); }
        catch (EthogramException error) { Expect(error.Message.Contains("\"tänzeln\""), true); }
    }
}
