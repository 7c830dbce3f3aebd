// Works out each result bit for both values of the carry from bit 0, from counts of the twos and
// the fours. That carry only selects. It takes more gates.
module bcd_digit_adder (
  input  logic [3:0] a,
  input  logic [3:0] b,
  input  logic       carry_in,
  output logic [3:0] sum,
  output logic       carry_out
);
  logic       odd_carry, any_two, both_twos, one_two, none, one, two, three, four, few, many;
  logic [3:1] with_carry, without;
  assign odd_carry = a[0] && b[0] || (a[0] || b[0]) && carry_in;
  assign any_two   = a[1] || b[1];
  assign both_twos = a[1] && b[1];
  assign one_two   = any_two && !both_twos;

  // The number of fours, as far as each use needs to know it.
  assign none  = !(a[2] || b[2] || a[3] || b[3]);
  assign few   = !(a[3] || b[3] || a[2] && b[2]);
  assign one   = few && (a[2] || b[2]);
  assign two   = a[2] && b[2] || (a[3] ^ b[3]) && !(a[2] || b[2]);
  assign three = (a[3] || b[3]) && (a[2] || b[2]);
  assign four  = a[3] && b[3];
  assign many  = three || four;

  assign without[1]    = few && one_two || both_twos && a[2] && b[2] || many && !any_two;
  assign without[2]    = (both_twos ? none : one) || three && any_two || four;
  assign without[3]    = two && !any_two || both_twos && (a[2] ^ b[2]);
  assign with_carry[1] = both_twos && none || (any_two ? !few && !both_twos : few);
  assign with_carry[2] = (any_two ? none : one) || both_twos && a[2] && b[2] || three;
  assign with_carry[3] = one && one_two || four;

  assign sum       = {odd_carry ? with_carry : without, a[0] ^ b[0] ^ carry_in};
  assign carry_out = many || !few && any_two || odd_carry && (!few || both_twos && (a[2] || b[2]));
endmodule
