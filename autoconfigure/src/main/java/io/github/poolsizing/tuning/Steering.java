package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Bounds;
import io.github.poolsizing.control.Controller;
import io.github.poolsizing.control.Curve;
import io.github.poolsizing.control.Decision;
import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.control.Peak;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.diagnosis.Evidence;
import io.github.poolsizing.gate.Limits;
import io.github.poolsizing.sizing.Declared;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Observed;
import io.github.poolsizing.sizing.Plan;
import io.github.poolsizing.sizing.Sizing;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** Who sets one pool's size right now: an operator, the user's own setting, start-up, the formula or the controller. */
final class Steering {

    /** Flyway holds up to three connections at once. The database's reserve is there for it. */
    private static final int MIGRATIONS = 3;

    /** How long a pool that has started stays at its floor for want of the database's first answer. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(2);

    private enum Phase {
        /** The application context is being refreshed. */
        STARTING,
        /** The limits are still unknown, and a whole fleet may be starting at the same time. */
        ASKING,
        SETTLED
    }

    private final PoolSettings settings;
    private final History history = new History();

    private Phase phase = Phase.STARTING;
    private Duration asking = Duration.ZERO;
    private boolean answered;
    private Input<Mode> mode;
    private int ownSize;
    private int pin;
    private boolean pinnedFromOutside;
    private boolean widened;
    private Observed observed;
    private Plan plan;
    private Peak peak = Peak.NONE;
    private Controller controller;
    private Target target;

    Steering(PoolSettings settings, Observed observed, int ownSize) {
        this.settings = settings;
        this.mode = settings.mode();
        this.observed = observed;
        this.ownSize = ownSize;
        this.answered = !settings.probe();
        this.plan = Sizing.plan(settings.declared(), observed);
        this.controller = Controller.startingAt(plan.size());
        this.target = choose();
    }

    void contextStarted(Observed now) {
        phase = Phase.ASKING;
        replan(now);
        target = choose();
    }

    /** {@code started} is whether the pool has, and {@code asked} whether the database has had its say. */
    void step(Sample sample, Observed now, boolean started, boolean asked) {
        answered = asked;
        peak = peak.next(bounds(), sample);
        if (!now.equals(observed)) {
            replan(now);
        }
        if (phase != Phase.SETTLED) {
            controller = Controller.startingAt(plan.size());
            asking = started ? asking.plus(sample.elapsed()) : asking;
            phase = started && (asked || asking.compareTo(FIRST_ANSWER) > 0) ? Phase.SETTLED : phase;
            target = choose();
        } else if (controlling()) {
            controller = controller.next(bounds(), sample);
            Decision decision = controller.decision();
            retarget(decision == null ? Cause.FORMULA : decision.cause(), decision == null ? "" : reasonFor(decision));
        } else {
            retarget(
                    Cause.FORMULA,
                    "the formula and its bounds now give " + plan.size() + ", with a ceiling of " + plan.ceiling());
        }
    }

    /** While this is on, the controller's floor is HikariCP's default. */
    void widen(boolean on) {
        widened = on;
    }

    /** Somebody set HikariCP's maximum directly. That is obeyed even above the ceiling, rather than fought. */
    void setFromOutside(int size) {
        if (advising()) {
            ownSize = size;
        } else {
            pin = size;
            pinnedFromOutside = true;
        }
        retarget(Cause.OPERATOR, "the pool's maximum was set from outside");
    }

    void pin(int size) {
        if (size < 1 || size > plan.ceiling()) {
            throw new IllegalArgumentException(
                    "size must be between 1 and the ceiling of " + plan.ceiling() + ", and is " + size + ".");
        }
        pin = size;
        pinnedFromOutside = false;
        retarget(Cause.OPERATOR, "pinned by an operator");
    }

    void switchTo(Mode next) {
        resume(
                Input.of(next, "an operator, at the endpoint"),
                "an operator switched to " + next.name().toLowerCase(Locale.ROOT));
    }

    void undo() {
        resume(settings.mode(), "an operator went back to the settings");
    }

    /** A small size is safe only while somebody watches it, so without the loop the pool gets what it had before. */
    void failSafe() {
        if (controlling()) {
            controller =
                    Controller.startingAt(Math.min(plan.ceiling(), Math.max(target.size(), Sizing.HIKARI_DEFAULT)));
            phase = Phase.SETTLED;
            retarget(Cause.FLOOR, "tuning failed, so at least HikariCP's default");
        }
    }

    Target target() {
        return target;
    }

    Plan plan() {
        return plan;
    }

    Input<Mode> mode() {
        return mode;
    }

    History history() {
        return history;
    }

    List<Curve.Point> curve() {
        return controller.curve().bySize();
    }

    int peak() {
        return peak.value();
    }

    boolean calm() {
        return peak.calmFor(settings.peakWindow());
    }

    int recommended() {
        return controlling() ? controller.size() : peak.recommendation(bounds());
    }

    boolean starting() {
        return phase == Phase.STARTING;
    }

    boolean settled() {
        return phase == Phase.SETTLED;
    }

    boolean adapting() {
        return controlling() && settled();
    }

    boolean pinned() {
        return pin > 0;
    }

    boolean advising() {
        return mode.get() == Mode.ADVISE && !pinned();
    }

    /** The number of replicas, where the ceiling is their share of a known limit. */
    Optional<Integer> replicasUnderLimit() {
        Declared declared = settings.declared();
        int most = Math.max(replicas(), declared.maxReplicas().orElse(0));
        boolean limited =
                observed.server().limit().known() || declared.maxConnections().known();
        return most > 0 && limited && declared.maxSize().orElse(0) != plan.ceiling()
                ? Optional.of(most)
                : Optional.empty();
    }

    Evidence.Size evidence() {
        int needed = calm() && !controlling() ? peak.needed(bounds()) : target.size();
        OptionalDouble gain = controlling() ? controller.gain() : OptionalDouble.empty();
        return new Evidence.Size(target.size(), plan.formula(), plan.ceiling(), needed, controlling(), gain);
    }

    private void resume(Input<Mode> next, String reason) {
        boolean wasControlling = controlling();
        mode = next;
        pin = 0;
        replan(observed);
        if (!wasControlling) {
            // Under load, a drop to the formula would hurt until the controller had measured its way back.
            controller = Controller.startingAt(
                    Math.max(plan.size(), Math.min(target.size(), peak.needed(bounds()))), plan.size());
        }
        retarget(Cause.OPERATOR, reason);
    }

    private boolean controlling() {
        return mode.get() == Mode.ADAPTIVE && !pinned();
    }

    /** Outside advise mode, a size that the user set is a ceiling. */
    private void replan(Observed now) {
        Declared declared = settings.declared();
        boolean capped = mode.get() != Mode.ADVISE
                && settings.ownSize().orElse(Integer.MAX_VALUE)
                        < declared.maxSize().orElse(Integer.MAX_VALUE);
        plan = Sizing.plan(capped ? declared.withMaxSize(settings.ownSize()) : declared, now);
        observed = now;
    }

    private int replicas() {
        return Math.max(
                observed.replicas().orElse(0), settings.declared().replicas().orElse(0));
    }

    private Bounds bounds() {
        int floor = Math.min(Math.max(plan.floor(), widened && adapting() ? Sizing.HIKARI_DEFAULT : 0), plan.ceiling());
        return new Bounds(
                floor, plan.ceiling(), plan.size(), replicas() == 1, settings.peakWindow(), settings.peakHeadroom());
    }

    private String reasonFor(Decision decision) {
        return decision.cause() == Cause.FLOOR && bounds().floor() > plan.floor()
                ? "holders wait for other threads or services, which may need a connection too; at least "
                        + bounds().floor() + " for the peak window"
                : decision.reason();
    }

    private void retarget(Cause cause, String reason) {
        int before = target.size();
        target = choose();
        if (target.size() != before) {
            history.add(new Decision(before, target.size(), cause, reason));
        }
    }

    private Target choose() {
        if (advising()) {
            return new Target(ownSize, Limits.NONE, ownSize, ownSize);
        }
        int ceiling = plan.ceiling();
        int perThread = settings.declared().connectionsPerThread().orElse(1);
        if (pinned()) {
            return Target.fixed(pinnedFromOutside ? pin : Math.min(pin, ceiling), ceiling, perThread);
        }
        Target formula = Target.fixed(plan.size(), ceiling, perThread);
        if (phase == Phase.STARTING) {
            return formula.cautious(
                    Math.max(plan.size(), Math.min(Sizing.HIKARI_DEFAULT, ceiling)), Math.max(ceiling, MIGRATIONS));
        }
        if (phase == Phase.ASKING && !answered) {
            return formula.cautious(bounds().floor(), ceiling);
        }
        return adapting()
                ? new Target(
                        controller.size(),
                        new Limits(controller.limit(), ceiling, perThread),
                        controller.room(),
                        controller.size())
                : formula;
    }
}
