// The days before month m are 32 * (m - 2) and a 5-bit rest. A pipeline looks that up, makes the
// carries in two steps, and leaves the last XOR for the output. It takes about 60 flops.
module day_of_year (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       leap,
  input  logic [3:0] month,
  input  logic [4:0] day,
  output logic       out_valid,
  output logic [8:0] ordinal
);
  logic [3:0] m, month_q, high2_q, high3_q, flips2_q, flips_n_q, flips;
  logic [4:0] rest, half2_q, half3_q, makes_q, passes_q, carry3_n_q, carry3;
  logic [2:0] carry2_n_q, carry2;
  logic       carry_in, carry_in_q, makes2_q, makes32_n_q, makes32, passes32_n_q, passes32,
              makes42_n_q, makes42, passes42_q;

  // Stored inverted, which saves gates.
  assign carry3   = ~carry3_n_q;
  assign carry2   = ~carry2_n_q;
  assign passes32 = ~passes32_n_q;
  assign makes32  = ~makes32_n_q;
  assign makes42  = ~makes42_n_q;
  assign flips    = ~flips_n_q;

  // From January: 31, 31, 27, 26, 24, 23, 21, 20, 19, 17, 16, 14. January's is one short.
  assign m        = month;
  assign rest[0]  = m[1] ? !(m[0] && m[3]) : m[0] && !m[2];
  assign rest[1]  = m[2] ? !m[0] : !m[3] || (m[0] && !m[1]);
  assign rest[2]  = m[3] ? m[1:0] == 2'd0 : m[2] ? m[1] : !(&m[1:0]);
  assign rest[3]  = m[2] ? !m[1] : !m[3];
  assign rest[4]  = !(&m[3:2]);
  assign carry_in = (leap && (m[3] || m[2] || m[0])) || m[3:1] == 3'd0;

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];

  logic [4:0] rest_n_q, rest_now, day_n_q, day_now;
  logic       carry5;

  assign day_now  = ~day_n_q;
  assign rest_now = ~rest_n_q;

  assign carry5 = makes42 || (passes42_q && carry2[2]);

  always_ff @(posedge clk) begin
    month_q    <= {m[3] ~^ (m[2] || m[1]), m[2] ~^ m[1], !m[1], m[0]};
    carry_in_q <= carry_in;
    rest_n_q   <= ~rest;
    day_n_q    <= ~day;
    makes_q    <= rest & day;
    passes_q   <= rest | day;

    half2_q    <= rest_now ^ day_now;
    carry2_n_q <= ~{makes_q[1] || (passes_q[1] && (makes_q[0] || (passes_q[0] && carry_in_q))),
                   makes_q[0] || (passes_q[0] && carry_in_q), carry_in_q};
    makes2_q     <= makes_q[2];
    makes32_n_q  <= ~(makes_q[3] || (passes_q[3] && makes_q[2]));
    passes32_n_q <= ~(&passes_q[3:2]);
    makes42_n_q  <= ~(makes_q[4] || (passes_q[4] && (makes_q[3] || (passes_q[3] && makes_q[2]))));
    passes42_q   <= &passes_q[4:2];
    high2_q      <= month_q;
    flips2_q     <= {&month_q[2:0], &month_q[1:0], month_q[0], 1'b1};

    half3_q  <= half2_q;
    carry3_n_q <= ~{makes32 || (passes32 && carry2[2]), makes2_q || (half2_q[2] && carry2[2]),
                 carry2};
    high3_q   <= high2_q;
    flips_n_q <= ~(flips2_q & {4{carry5}});
  end

  assign ordinal = {high3_q ^ flips, half3_q ^ carry3};
endmodule
