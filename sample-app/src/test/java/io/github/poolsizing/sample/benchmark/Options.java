package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.util.Assert;

/** The command line, which docs/benchmarks.md describes. An empty list leaves the choice to each scenario. */
record Options(
        @DefaultValue({"steady", "switch", "burst", "fleet"})
        List<Scenario> scenarios,

        @DefaultValue List<Workload> workloads,
        @DefaultValue List<Contender> contenders,

        @DefaultValue({"2", "3", "5", "8", "10", "15", "25", "40", "60", "90"})
        List<Integer> sizes,

        @DefaultValue({"2", "3", "5", "10"}) List<Integer> fleetSizes,
        @DefaultValue("3") int rounds,
        @DefaultValue("200") int threads,
        @DefaultValue("true") boolean revealCores,
        @DefaultValue("2s") Duration fixedWindow,
        @DefaultValue("30s") Duration warmup,
        @DefaultValue("5s") Duration window,
        @DefaultValue("5s") Duration peerWarmup,
        @DefaultValue("15s") Duration switchMark,
        @DefaultValue("12s") Duration burstWindow,
        @DefaultValue("5m") Duration fleetDuration) {

    enum Scenario {
        STEADY,
        SWITCH,
        BURST,
        FLEET
    }

    Options {
        Assert.isTrue(
                !scenarios.contains(Scenario.FLEET) || fleetDuration.compareTo(warmup) > 0,
                "--fleet-duration must be longer than --warmup");
        Assert.isTrue(rounds > 0 && threads > 0, "--rounds and --threads must be at least 1");
        Assert.isTrue(sizes.stream().allMatch(size -> size >= 1 && size <= 100), "--sizes must be from 1 to 100");
        Assert.isTrue(
                fleetSizes.stream().allMatch(size -> size >= 1 && size <= 25), "--fleet-sizes must be from 1 to 25");
    }

    static Options parse(String... arguments) {
        var commandLine = new SimpleCommandLinePropertySource(arguments);
        return new Binder(ConfigurationPropertySources.from(commandLine))
                .bindOrCreate("", Bindable.of(Options.class), new NoUnboundElementsBindHandler(BindHandler.DEFAULT));
    }

    List<Workload> workloadsOr(Workload... usual) {
        return workloads.isEmpty() ? List.of(usual) : workloads;
    }

    List<Contender> contendersOr(Contender... usual) {
        return contenders.isEmpty() ? List.of(usual) : contenders;
    }

    Duration warmup(Contender contender) {
        return contender == Contender.STARTER ? warmup : peerWarmup;
    }

    Duration window(Contender contender) {
        return contender == Contender.STARTER ? window : fixedWindow;
    }
}
