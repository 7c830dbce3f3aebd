// The 30 centuries that are not leap years obey a few short relations between their bits, which no
// other year does that is a multiple of 4 but not of 16. They replace the division, but hold only
// for 12-bit years.
module leap_year (
  input  logic [11:0] year,
  output logic        leap
);
  logic [9:0] q;  // the year over 4
  logic       fourth;
  assign fourth = year[1:0] == 2'd0;
  assign q      = fourth ? year[11:2] : 10'd0;  // held still unless it matters

  // Unless q is a multiple of 4, none of these is high just when q is a multiple of 25.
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
