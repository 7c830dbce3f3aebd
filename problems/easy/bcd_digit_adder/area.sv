// Counts the twos and the fours side by side, as thermometer codes, which are short since no digit
// is above 9. Each result bit is a sum of products of the two, with no correcting adder.
module bcd_digit_adder (
  input  logic [3:0] a,
  input  logic [3:0] b,
  input  logic       carry_in,
  output logic [3:0] sum,
  output logic       carry_out
);
  logic       odd_carry;
  logic [3:1] twos;
  logic [4:1] fours;
  assign odd_carry = (a[0] || b[0]) && (a[0] && b[0] || carry_in);
  assign twos[1]   = a[1] || b[1] || odd_carry;
  assign twos[2]   = a[1] && b[1] || (a[1] || b[1]) && odd_carry;
  assign twos[3]   = a[1] && b[1] && odd_carry;
  assign fours[1]  = a[2] || b[2] || a[3] || b[3];
  assign fours[2]  = a[3] || b[3] || a[2] && b[2];
  assign fours[3]  = (a[3] || b[3]) && (a[2] || b[2]) || fours[4];
  assign fours[4]  = a[3] && b[3];

  logic one, two, three;  // exactly so many fours
  assign one   = fours[1] && !fours[2];
  assign two   = fours[2] && !fours[3];
  assign three = fours[3] && !fours[4];

  assign carry_out = fours[3] || fours[2] && twos[1] || fours[1] && twos[3];
  assign sum[0]    = a[0] ^ b[0] ^ carry_in;
  assign sum[1]    = a[1] ^ b[1] ^ odd_carry ^ carry_out;
  assign sum[2]    = (twos[2] ? !fours[1] : one) || (twos[1] ? three : fours[4])
      || fours[2] && twos[3];
  assign sum[3]    = !carry_out && (fours[2] || fours[1] && twos[2]) || fours[4] && odd_carry;
endmodule
