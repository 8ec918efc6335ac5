from edgelid_plugins.segmenters.idle_sound import IdleSound

HISS, VOWEL, CARRIER = -22 + 2j, -29 + 9j, -40 + 2j


def after(*sounds):
    idle = IdleSound()
    for sound in sounds:
        idle.vote_for(sound)
    return [each for each in (HISS, VOWEL, CARRIER) if idle.matches(each)]


def test_a_passing_sound_is_not_taken_for_the_idle_one():
    assert after() == []
    assert after(HISS, HISS + 1, HISS - 1j, CARRIER, VOWEL) == [HISS]
    assert after(VOWEL, HISS, HISS) == [HISS]


def test_a_lasting_change_takes_over_however_long_the_old_sound_held():
    assert after(*[HISS] * 1000, *[CARRIER] * 9) == [CARRIER]
