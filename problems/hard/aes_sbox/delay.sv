// Decodes the byte to one of 256 lines, permutes them for each direction, and encodes them again.
// Each stage is a single NAND or NOR, which takes about 800 flops.
module aes_sbox (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       decrypt,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] result
);
  // Entry 0 comes first.
  localparam logic [2047:0] Forward = {
    128'h63_7c_77_7b_f2_6b_6f_c5_30_01_67_2b_fe_d7_ab_76,
    128'hca_82_c9_7d_fa_59_47_f0_ad_d4_a2_af_9c_a4_72_c0,
    128'hb7_fd_93_26_36_3f_f7_cc_34_a5_e5_f1_71_d8_31_15,
    128'h04_c7_23_c3_18_96_05_9a_07_12_80_e2_eb_27_b2_75,
    128'h09_83_2c_1a_1b_6e_5a_a0_52_3b_d6_b3_29_e3_2f_84,
    128'h53_d1_00_ed_20_fc_b1_5b_6a_cb_be_39_4a_4c_58_cf,
    128'hd0_ef_aa_fb_43_4d_33_85_45_f9_02_7f_50_3c_9f_a8,
    128'h51_a3_40_8f_92_9d_38_f5_bc_b6_da_21_10_ff_f3_d2,
    128'hcd_0c_13_ec_5f_97_44_17_c4_a7_7e_3d_64_5d_19_73,
    128'h60_81_4f_dc_22_2a_90_88_46_ee_b8_14_de_5e_0b_db,
    128'he0_32_3a_0a_49_06_24_5c_c2_d3_ac_62_91_95_e4_79,
    128'he7_c8_37_6d_8d_d5_4e_a9_6c_56_f4_ea_65_7a_ae_08,
    128'hba_78_25_2e_1c_a6_b4_c6_e8_dd_74_1f_4b_bd_8b_8a,
    128'h70_3e_b5_66_48_03_f6_0e_61_35_57_b9_86_c1_1d_9e,
    128'he1_f8_98_11_69_d9_8e_94_9b_1e_87_e9_ce_55_28_df,
    128'h8c_a1_89_0d_bf_e6_42_68_41_99_2d_0f_b0_54_bb_16
  };

  // The values of a nibble that have bit b set, in ascending order.
  function automatic integer with_bit(input integer b, n);
    with_bit = (n >> b << b + 1) + (1 << b) + n % (1 << b);
  endfunction

  // Each decoder also takes a bit of the other nibble, which halves the load on its flops.
  logic [255:0] lines, lines_n_q;
  logic [31:0]  rows_q, columns_q;
  logic [3:0]   decrypt_q, direction_q;

  logic [5:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 6'd0 : {valid_q[4:0], in_valid};
  assign out_valid = valid_q[5];

  for (genvar i = 0; i < 32; i++) assign lines[8*i+:8] = columns_q[i/16*16+i%2*8+:8]
      & {8{rows_q[i]}};

  always_ff @(posedge clk) begin
    for (int i = 0; i < 32; i++) begin
      rows_q[i]    <= data[7:3] == 5'(i);
      columns_q[i] <= {data[7], data[3:0]} == 5'(i);
    end
    lines_n_q <= ~lines;
    decrypt_q <= {decrypt_q[2:0], decrypt};

    // Two flops for each direction, which differ only when there is no byte.
    direction_q <= {decrypt_q[3] && valid_q[3], !decrypt_q[3] && valid_q[3], decrypt_q[3],
        !decrypt_q[3]};
  end

  // Line 256 d + n is for direction d and the result n.
  logic [511:0] permuted;
  logic [31:0]  parts_n;

  for (genvar n = 0; n < 256; n++) begin : g_line
    localparam int Image = Forward[8*(255-n)+:8];
    assign permuted[Image] = !lines_n_q[n];
    assign permuted[256+n] = !lines_n_q[Image];
  end

  for (genvar d = 0; d < 2; d++) begin : g_direction
    for (genvar high = 0; high < 2; high++) begin : g_nibble
      logic [255:0] by_value;
      logic [63:0]  fours_q;
      logic [31:0]  eights_n_q;

      for (genvar n = 0; n < 256; n++)
        assign by_value[n] = permuted[256*d+(high ? n : n % 16 * 16 + n / 16)];

      always_ff @(posedge clk) begin
        for (int i = 0; i < 64; i++) fours_q[i] <= |by_value[4*i+:4];
        for (int i = 0; i < 32; i++) eights_n_q[i] <= fours_q[2*i+:2] == 2'd0;
      end

      for (genvar b = 0; b < 4; b++) begin : g_bit
        logic [15:0] terms_n;
        logic [3:0]  quarters_q;
        logic [1:0]  halves_n_q;

        for (genvar n = 0; n < 8; n++) begin : g_term
          localparam int Value = with_bit(b, n);
          assign terms_n[2*n+:2] = eights_n_q[2*Value+:2];
        end

        always_ff @(posedge clk) begin
          for (int i = 0; i < 4; i++) quarters_q[i] <= !(&terms_n[4*i+:4]);
          for (int i = 0; i < 2; i++) halves_n_q[i] <=
              !(|quarters_q[2*i+:2] && direction_q[2*high+d]);
        end
        assign parts_n[4*(4*high+b)+2*d+:2] = halves_n_q;
      end
    end
  end

  for (genvar i = 0; i < 8; i++) assign result[i] = !(&parts_n[4*i+:4]);
endmodule
