package dev.nd4jrust.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;

/**
 * The right to use a block, until an array is closed or a workspace's scope ends.
 *
 * <p>Ending it may race with another thread's access, and counting accesses would cost more than reading an element
 * does. So a lease only remembers which thread has used it. If that is the one that ends it, no access can be under
 * way, and the block is free at once. Otherwise the lease just lets go: each access keeps the block reachable, and the
 * collector frees it after the last.
 */
final class Lease {
    private static final Object NOBODY = new Object();
    private static final Object SEVERAL = new Object();
    private static final VarHandle USER = userHandle();

    /** Null soon after the end. */
    private Block block;

    /** {@link #NOBODY}, a thread, {@link #SEVERAL}, or the {@link Ending}. */
    private volatile Object user;

    private Lease(Block block, Object user) {
        this.block = block;
        this.user = user;
    }

    /** Returns a lease that nobody has used. */
    static Lease of(Block block) {
        return new Lease(block, NOBODY);
    }

    /** Returns a lease that never ends, and so need not know its users. */
    static Lease lasting(Block block) {
        return new Lease(block, SEVERAL);
    }

    private static VarHandle userHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Lease.class, "user", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the block, which the caller keeps reachable until its access is over. Throws after the end. */
    Block pin() {
        Object known = user;
        Block held = block;
        return (known == SEVERAL || known == Thread.currentThread()) && held != null ? held : join();
    }

    /** Records this thread as a user. */
    private Block join() {
        while (true) {
            Object known = user;
            if (known instanceof Ending) {
                throw ((Ending) known).refusal.get();
            }
            Block held = block;
            Object joined = known == NOBODY ? Thread.currentThread() : SEVERAL;
            if (held != null && USER.compareAndSet(this, known, joined)) {
                return held;
            }
        }
    }

    boolean isUsed() {
        return user != NOBODY;
    }

    /**
     * Makes every later access throw what {@code refusal} gives.
     *
     * @return whether no other thread can still be using the block
     */
    boolean end(Supplier<RuntimeException> refusal) {
        Object last = USER.getAndSet(this, (Object) new Ending(refusal));
        block = null;
        return last == NOBODY || last == Thread.currentThread() || last instanceof Thread && !((Thread) last).isAlive();
    }

    /** Ends the lease, and frees the block as soon as that is safe. */
    void release(Supplier<RuntimeException> refusal) {
        Block held = block;
        if (end(refusal)) {
            held.free();
        }
    }

    private static final class Ending {
        private final Supplier<RuntimeException> refusal;

        Ending(Supplier<RuntimeException> refusal) {
            this.refusal = refusal;
        }
    }
}
