use core::fmt;

macro_rules! obstacles {
    ($($name:ident: $reason:literal,)*) => {
        /// The cause of an [`EditError::NotPossible`](super::EditError::NotPossible), as a value to match.
        ///
        /// ```
        /// use bevy_orrery::gravity::{EditError, Obstacle};
        ///
        /// fn advice(error: &EditError) -> &'static str {
        ///     match error.obstacle() {
        ///         Some(Obstacle::BurnsOverlap) => "Move the burn to a free slot.",
        ///         _ => "That cannot be done.",
        ///     }
        /// }
        /// assert!(advice(&Obstacle::BurnsOverlap.into()).starts_with("Move"));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Obstacle {
            $(#[doc = concat!("The message is \"", $reason, "\".")] $name,)*
        }

        impl Obstacle {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            /// The text that the error holds, which is different for each obstacle.
            pub(super) const fn reason(self) -> &'static str {
                match self {
                    $(Self::$name => $reason,)*
                }
            }
        }
    };
}

obstacles! {
    UnitsInUse: "set the units before the first body, and before relativity",
    EpochInUse: "the epoch cannot change while a body follows SGP4",
    NoSpeedOfLight: "relativity needs real units, which have a speed of light",
    Fixed: "a fixed body cannot be given a velocity",
    NotKinematic: "only a kinematic body can glide",
    TurnsWithCarrier: "an attached body turns with its carrier",
    NoParent: "its Orbit has no parent; add .around(parent)",
    OrbitsItself: "a body cannot orbit itself",
    ApproachesItself: "a body cannot approach itself",
    NoCarrier: "it has no body to be attached to",
    RidesOnItself: "a body cannot be attached to itself, or to what rides on it",
    AttractorOnCraft: "a body that attracts cannot be attached to a craft",
    NoPrimary: "it has no primary to be on rails around",
    RailsInCircle: "a body cannot be on rails around itself, even through others",
    RailsAroundNonAttractor: "rails need a parent that attracts and is not attached",
    NoEngine: "only a craft has an engine",
    NoEngineOnMoon: "only a craft has an engine; spawn it as one, and then put it on rails",
    NoMass: "a craft needs a mass for thrust to act on",
    NotInPlan: "that manoeuvre is not in its plan",
    PlanOutOfOrder: "its plan is out of order",
    BurnsOverlap: "two of its burns overlap",
    NoElementSet: "it has no element set; give a craft one with Edit::FollowSgp4",
    Sgp4NeedsCraft: "only a craft can follow SGP4",
    Sgp4DuringBurn: "a craft cannot follow SGP4 during a burn",
    Sgp4NeedsEarth: "SGP4 needs an Earth that attracts and is not attached",
    Sgp4NeedsEpoch: "SGP4 needs a world with an epoch and real units",
    NotInFreeFlight: "only a craft in free flight can be handed to a local frame",
    EngineRunning: "stop its engine before handing it to a local frame",
    OwnFrame: "a craft cannot be handed to its own frame, or to that of what rides on it",
    NestedFrames: "local frames do not nest: a member cannot be an anchor",
    NotASwarm: "it is not a swarm",
    BodyAndSwarm: "one entity cannot be a body and a swarm; spawn the swarm on its own",
    SwarmWithoutParent: "a swarm on rails needs a parent",
    SwarmAroundNonAttractor: "the parent of a swarm must attract",
    OpenOrbit: "a particle escapes or falls straight down, but rails are ellipses; integrate the swarm instead",
    BeltWithoutPull: "a belt needs a parent to orbit, or self-gravity and a mass",
    BeltOutOfOrder: "the radii of a belt must rise from inner to outer",
    EmptyBelt: "a belt needs a density above 0 somewhere",
    MiscountedParticles: "its count is not that of its states",
    StatesSpent: "a restored swarm no longer has the states that it was given",
    DamagedSwarm: "its particles do not fit its recipe or its world",
    NotOnRails: "only a body on rails around one parent has a pace to set",
    NoPeriod: "an open orbit has no period; give it a GM",
    SystemOfCraft: "only a body that attracts can head a system",
    SystemNotFree: "its head must move freely, and its members freely or on rails around each other, with no force of the game's",
    SystemCrowded: "another attracting body is too close for the system to pass for a point",
    SystemTooLarge: "a system holds at most 1,024 bodies, or 256 if none has most of the mass, and nests at most 4 deep",
    NotACraft: "only a craft can have parts, a hold, an autopilot or a landing speed, or feel its primary alone",
    NoMainEngine: "it has no engine of its own; give it stages, or a part with an engine",
    NoStage: "it has no stage left to drop",
    NothingLeft: "that would leave it with no mass; give it a payload",
NoTask: "its autopilot has no task under way",
NoSuchPart: "it has no part with that name",
    NoParachute: "it has no parachute",
    PartsInCircle: "its parts are joined in a circle",
    PartWithoutParent: "one of its parts is on a part that it does not have",
    PartWithoutName: "one of its parts has no name",
PartsShareName: "two of its parts have one name",
    HeavierDry: "a stage is heavier dry than full, or a part has less than no fuel",
    TargetsItself: "a craft cannot point at itself, fly to itself, or be its own star",
    JointOfNonCraft: "a rigid joint is between two craft",
    GroundWithoutBody: "only a body that attracts and has a radius has ground",
    AirOutOfOrder: "the heights of an air profile must rise from above 0, and its densities fall",
    DamagedShip: "its engines or its turning do not fit its parts or the time",
    TooMuchWork: "it is more work than a file may ask of one tick",
    FieldOffCentre: "a gravity field begins at degree 2, since the GM and the centre of mass are the body's own",
    FieldTermRepeated: "two terms of its gravity field have the same degree and order",
    FieldOfCraft: "only a body that attracts has a gravity field",
    LockedToCraft: "a body can only be tidally locked to one that attracts and is not attached",
    LockedToItself: "a body cannot be tidally locked to itself",
    TurnsOtherwise: "a rotation model or a tidal lock cannot be combined with parts, inertia or a hold",
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())
    }
}
