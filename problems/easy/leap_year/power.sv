// A few short relations between the bits, found by a search, tell the centuries that are not leap
// years. They replace the division, but hold only for 12-bit years.
module leap_year (
  input  logic [11:0] year,
  output logic        leap
);
  logic [9:0] q;  // the year over 4
  logic       fourth;
  assign fourth = year[1:0] == 2'd0;
  assign q      = fourth ? year[11:2] : 10'd0;  // held still unless it matters

  // For a q that is no multiple of 4, these are all low just when it is a multiple of 25.
  logic [4:0] breaks;
  assign breaks[0] = (q[4] != (q[2] && (!q[0] || !q[1] || !q[5]))) != (q[7] == (q[3] && q[6]));
  assign breaks[1] = ((q[4] != q[9]) != (q[3] && (!q[0] || !q[8])))
      != (q[1] && (q[0] || (!q[3] && !q[8])));
  assign breaks[2] = ((q[2] || !q[9]) && (!q[7] || (!q[6] && !q[8]))) != (q[0] == (q[3] != q[8]));
  assign breaks[3] = ((q[5] || q[8]) && (q[2] || q[3] || !q[4]))
      != (q[6] != (q[9] != (q[3] && !q[4])));
  assign breaks[4] = ((q[4] || q[7]) && (q[2] || (q[3] && q[6]))) != (q[3] == (q[5] != q[8]));

  assign leap = fourth && (q[1:0] == 2'd0 || breaks != '0);
endmodule
