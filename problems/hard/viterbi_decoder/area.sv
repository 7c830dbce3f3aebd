// The trellis is unrolled and driven by the syndrome. Its relative metrics take only ten values, so
// flags replace the adders and comparators. Nothing is stored, and the paths are long.
module viterbi_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] received,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  message,
  output logic [2:0]  distance
);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  // In a codeword, `older[t]` is message bit t - 1, `newer[t]` is bit t, and the syndrome is 0.
  logic [7:0] odd, older, newer, syndrome;

  for (genvar t = 0; t < 8; t++) begin : g_pair
    assign odd[t]   = received[2*t+1];
    assign older[t] = ^received[2*t+:2];
  end

  assign newer    = odd ^ (older << 1);
  assign syndrome = older ^ (newer << 1);

  // After step t, the two states that disagree with `older[t]` have the same metric: the twins. The
  // near state agrees with `newer[t]` too, and the far one does not. Their metrics less the twins'
  // are one of ten pairs, in either order, and each has a flag: m2_z is -2 and zero, and p1_m1 is
  // +1 and -1. After step 1, p1_p2 stands for +1 and +3. `far_leads` gives the order.
  logic [7:1] p1_m1, z_m1, m1_m1, m2_m1, m3_m1, p1_z, z_z, m2_z, p1_p1, p1_p2;
  logic [7:1] far_leads, miss, grows;

  // Whether the survivor into each kind of state agrees with `older[t-1]`.
  logic [7:2] twin_agrees, near_agrees, far_agrees;

  // `wrong[t]` says that the best path disagrees with `older[t]`.
  logic [7:1] wrong;
  logic       tie, far;

  always @* begin
    {z_m1[1], m1_m1[1], m2_m1[1], p1_z[1], z_z[1], m2_z[1], p1_p1[1], miss[1]} = 8'd0;
    p1_m1[1]     = syndrome[0];
    m3_m1[1]     = !syndrome[0] && !syndrome[1];
    p1_p2[1]     = !syndrome[0] && syndrome[1];
    far_leads[1] = syndrome[0];
    grows[1]     = !m3_m1[1];

    for (int t = 2; t < 8; t++) begin
      miss[t] = syndrome[t] != far_leads[t-1];

      p1_m1[t] = miss[t] && p1_p2[t-1];
      z_m1[t]  = (miss[t] && p1_z[t-1]) || (!miss[t] && p1_p2[t-1]) || m1_m1[t-1] || p1_p1[t-1];
      m1_m1[t] = z_z[t-1] || (!miss[t] && p1_z[t-1]);
      m2_m1[t] = !miss[t] && (p1_m1[t-1] || z_m1[t-1]);
      m3_m1[t] = !miss[t] && (m3_m1[t-1] || m2_z[t-1]);
      p1_z[t]  = miss[t] && (p1_m1[t-1] || m2_m1[t-1]);
      z_z[t]   = miss[t] && z_m1[t-1];
      m2_z[t]  = !miss[t] && m2_m1[t-1];
      p1_p1[t] = miss[t] && m2_z[t-1];
      p1_p2[t] = miss[t] && m3_m1[t-1];

      // The least metric never grows twice in a row.
      grows[t]     = p1_z[t] || z_z[t] || p1_p1[t] || p1_p2[t];
      far_leads[t] = (miss[t] && p1_m1[t-1]) || (t == 2 ? p1_p2[1] : grows[t-1]);

      // A tie goes to the path with a 0.
      tie            = !older[t-1];
      twin_agrees[t] = grows[t] || m1_m1[t-1] || m2_m1[t-1] || m3_m1[t-1]
                    || (tie && (z_m1[t-1] || m2_z[t-1] || z_z[t-1] || (miss[t] && p1_z[t-1])));
      near_agrees[t] = !p1_m1[t] || (t > 2 && tie);
      far_agrees[t]  = (m3_m1[t] && (tie || m3_m1[t-1])) || (tie && m2_z[t]);
    end

    wrong[7] = older[7];
    for (int t = 7; t >= 2; t--) begin
      if (t >= 6) far = newer[t];
      else far = wrong[t+1] != syndrome[t+1];
      wrong[t-1] = !(far_agrees[t] || (wrong[t] ? twin_agrees[t] : !far && near_agrees[t]));
    end
  end

  assign message = older[6:1] ^ wrong[6:1];

  // The distance is the least metric after step 5, plus what it takes from there to state 0.
  logic [2:0] errors;
  logic [1:0] least, to_twin, to_near, to_far, rest;
  logic       carry;

  assign errors = {|grows[5:4], |grows[3:2], grows[1]};
  assign least  = {&errors[1:0] || (^errors[1:0] && errors[2]), ^errors};

  assign to_twin[1] = !(grows[7] || m1_m1[6]);
  assign to_twin[0] = grows[7] || m1_m1[6] || m3_m1[6] || m2_z[6];
  assign to_near[1] = (miss[7] && (p1_m1[6] || m3_m1[6] || m2_z[6] || p1_z[6]))
                   || p1_p1[6] || p1_p2[6];
  assign to_near[0] = (miss[7] && (z_m1[6] || m2_m1[6] || p1_p2[6])) || m1_m1[7];
  assign to_far[1]  = m2_m1[6] || m3_m1[6] || m2_z[6];
  assign to_far[0]  = !to_far[1] || p1_p2[7];

  assign rest     = older[7] ? to_twin : newer[7] ? to_far : to_near;
  assign carry    = least[0] && rest[0];
  assign distance = {(least[1] && rest[1]) || (least[1] != rest[1] && carry),
                     least[1] ^ rest[1] ^ carry, least[0] ^ rest[0]};
endmodule
