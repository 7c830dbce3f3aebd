// Four register stages: decode the exponent into one-hot shifts, shift by fours, shift the rest,
// and decide the rounding. Only the increment's XORs follow the last. The stages take many flops.
module single_to_half (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [31:0] single,
  input  logic [1:0]  mode,
  output logic        out_valid,
  output logic [15:0] half,
  output logic        overflow,
  output logic        underflow,
  output logic        inexact
);
  // The number in a name is that of its rank, and _n marks a flop that is stored inverted.
  logic [14:0] flips4_q, floor4_q, floor3;
  logic [11:0] digits1_q, lost1_q, coarse2_n_q;
  logic [10:0] fine3_q;
  logic [7:0]  e;
  logic [4:0]  field1_q, field2_q, field3_q;
  logic [3:0]  valid_q, sign_q, fine1_q, fine2_n_q, low1_q;
  logic [2:0]  coarse1_n_q, nearest_q, away_q, special_q, small_q, no_payload2_q;
  logic [5:0]  intact2_q;
  logic        huge1_q, limited2_q, limited3_q, limited4_q, no_low2_q, sticky3, nan3, up4_q;
  logic        last4_q, rescue2_q, border1_q, border2_q, tiny3_q, lower;
  logic [1:0]  full1_q;
  logic        low4_q, high4_q, carry;

  // Stored inverted, which saves gates.
  logic sticky3_n_q, nan3_n_q;

  assign sticky3 = ~sticky3_n_q;
  assign nan3    = ~nan3_n_q;

  assign e         = single[30:23];
  assign lower     = !e[7] && (!(&e[6:4]) || e[3:0] == 4'd0);
  assign out_valid = valid_q[3];

  always_ff @(posedge clk) begin
    valid_q   <= rst ? 4'd0 : {valid_q[2:0], in_valid};
    sign_q    <= {sign_q[2:0], single[31]};
    nearest_q <= {nearest_q[1] && !special_q[1], nearest_q[0], mode == 2'd0};
    away_q    <= {away_q[1] && !special_q[1], away_q[0], mode[1] && mode[0] != single[31]};
    special_q <= {special_q[1:0], &e};
    small_q   <= {small_q[1:0], lower};

    // A subnormal moves down by 113 - e.
    digits1_q <= {|e, single[22:12]};
    low1_q    <= {|single[11:9], |single[8:6], |single[5:3], |single[2:0]};
    coarse1_n_q <= ~{e[7:4] == 4'd6 && e[3:1] >= 3'd3 && e[3:1] <= 3'd4,
                     e[7:4] == 4'd6 && e[3:1] >= 3'd5 && e[3:1] <= 3'd6,
                     e[7] || &e[6:4] || &{e[6:5], e[3:1]}};
    fine1_q    <= {e[1:0] == 2'd2, e[1:0] == 2'd3, e[1:0] == 2'd0, e[1:0] == 2'd1};
    lost1_q[0] <= lower;
    for (int j = 1; j < 12; j++) begin
      lost1_q[j] <= !e[7] && (!(&e[6:5]) || (!e[4] && e[3:0] <= 4'(16 - j)));
    end
    field1_q  <= {e[7], e[3:0]};
    huge1_q   <= e[7] && (|e[6:4] || &e[3:0]);
    border1_q <= e == 8'd112;
    full1_q   <= {&single[22:18], &single[17:13]};

    coarse2_n_q[3:0]  <= ~((digits1_q[3:0] & {4{!coarse1_n_q[0]}})
                           | (digits1_q[7:4] & {4{!coarse1_n_q[1]}})
                           | (digits1_q[11:8] & {4{!coarse1_n_q[2]}}));
    coarse2_n_q[7:4]  <= ~((digits1_q[7:4] & {4{!coarse1_n_q[0]}})
                           | (digits1_q[11:8] & {4{!coarse1_n_q[1]}}));
    coarse2_n_q[11:8] <= ~(digits1_q[11:8] & {4{!coarse1_n_q[0]}});
    fine2_n_q         <= ~(small_q[0] ? fine1_q : 4'd1);
    for (int j = 0; j < 6; j++) intact2_q[j] <= (lost1_q[2*j+:2] & digits1_q[2*j+:2]) == 2'd0;
    no_low2_q     <= low1_q == 4'd0;
    no_payload2_q <= {digits1_q[9:7] == 3'd0, digits1_q[6:4] == 3'd0, digits1_q[3:0] == 4'd0};
    field2_q      <= small_q[0] ? 5'd0 : field1_q;
    limited2_q    <= huge1_q && !special_q[0];
    border2_q     <= border1_q && &full1_q;
    rescue2_q     <= (digits1_q[0] && (nearest_q[0] || away_q[0]));

    fine3_q    <= 11'((~coarse2_n_q & {12{!fine2_n_q[0]}})
                      | (~coarse2_n_q >> 1 & {12{!fine2_n_q[1]}})
                      | (~coarse2_n_q >> 2 & {12{!fine2_n_q[2]}})
                      | (~coarse2_n_q >> 3 & {12{!fine2_n_q[3]}}));
    sticky3_n_q <= &intact2_q && no_low2_q && !limited2_q;
    nan3_n_q    <= ~(special_q[1] && !(&no_payload2_q && no_low2_q));
    field3_q    <= limited2_q ? 5'd30 : field2_q;
    limited3_q  <= limited2_q;
    tiny3_q     <= small_q[1] && !(border2_q && (rescue2_q || (away_q[1] && !no_low2_q)));

    floor4_q   <= floor3;
    up4_q      <= (nearest_q[2] && (limited3_q || (fine3_q[0] && (fine3_q[1] || sticky3))))
               || (away_q[2] && (fine3_q[0] || sticky3));
    for (int i = 0; i < 5; i++) begin
      flips4_q[i]    <= limited3_q || &(fine3_q[5:1] | (5'h1f << i));
      flips4_q[5+i]  <= limited3_q || &(fine3_q[10:6] | (5'h1f << i));
      flips4_q[10+i] <= &(field3_q | (5'h1f << i));
    end
    low4_q     <= limited3_q || &fine3_q[5:1];
    high4_q    <= limited3_q || &fine3_q[10:6];
    last4_q    <= field3_q == 5'd30;
    limited4_q <= limited3_q;
    inexact    <= !special_q[2] && (fine3_q[0] || sticky3);
    underflow  <= tiny3_q && (fine3_q[0] || sticky3);
  end

  // An overflow is the largest number, which rounding may take to infinity.
  assign floor3 = {field3_q, fine3_q[10:1] | {10{limited3_q}} | {nan3, 9'd0}};
  assign carry  = up4_q && low4_q && high4_q;
  assign half     = {sign_q[3],
                     floor4_q ^ (flips4_q & {{5{carry}}, {5{up4_q && low4_q}}, {5{up4_q}}})};
  assign overflow = limited4_q || (carry && last4_q);
endmodule
